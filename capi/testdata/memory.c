/* A limit on memory that the server's world does not fit in ends the session, and the error names the option. */
#include "check.h"

int main(int argc, char **argv) {
	THAT(argc == 2);
	dunlin_client client;
	dunlin_options options = admitted();
	options.max_memory = 2000;
	OK(dunlin_connect(argv[1], &options, &client));
	UNTIL(client, status_of(client).state == DUNLIN_STATE_ENDED);
	FAILS(ENDED, "max_memory", dunlin_update(client));
	THAT(status_of(client).cause == DUNLIN_CAUSE_MALFORMED);
	OK(dunlin_destroy(client));
	return 0;
}
