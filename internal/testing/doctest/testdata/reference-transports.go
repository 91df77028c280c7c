package context

var (
	options *ws.Options
	mux     *http.ServeMux
	logger  *slog.Logger
)
