package context

var mux *http.ServeMux
