/* Sends commands that no update has flushed, destroys its client and exits at once. */
#include "check.h"
#include <unistd.h>

int main(int argc, char **argv) {
	THAT(argc == 4);
	dunlin_client client;
	dunlin_options options = admitted();
	options.transport = atoi(argv[2]);
	OK(dunlin_connect(argv[1], &options, &client));
	UNTIL(client, status_of(client).complete);
	for (int i = 0; i < atoi(argv[3]); i++) {
		dunlin_message bid = message(client, "Bid");
		OK(dunlin_set_number(client, bid, "Price", 1));
		OK(dunlin_send(client, bid, NULL));
	}
	OK(dunlin_destroy(client));
	_exit(0);
}
