/* Rust gives an empty slice the address of its alignment, which Go must never find on a stack that it moves. */
#include "check.h"
#include <pthread.h>

#define DANGLING ((void *)8)

static dunlin_client client;
static dunlin_entity ship;

static void make_call(int number) {
	dunlin_options options = {.struct_size = sizeof options, .payload = DANGLING};
	dunlin_mesh_options mesh_options = {.struct_size = sizeof mesh_options, .loops = DANGLING};
	dunlin_instances instances = {.struct_size = sizeof instances, .current = DANGLING, .entities = DANGLING, .data = DANGLING};
	static dunlin_mesh mesh;
	static dunlin_message order;
	dunlin_client other;
	switch (number) {
	case 0: order = message(client, "Order"); break;
	case 1: OK(dunlin_set_entities(client, order, "Escort", DANGLING, 0)); break;
	case 2: OK(dunlin_set_numbers(client, order, "Way", DANGLING, 0)); break;
	case 3: OK(dunlin_set_bytes(client, order, "Name", DANGLING, 0)); break;
	case 4: OK(dunlin_get_entities(client, order, "Escort", DANGLING, 0, NULL)); break;
	case 5: OK(dunlin_get_numbers(client, order, "Way", DANGLING, 0, NULL)); break;
	case 6: OK(dunlin_get_bytes(client, order, "Name", DANGLING, 0, NULL)); break;
	case 7: GIVES(DUNLIN_ERROR_BUFFER, dunlin_get_string(client, order, "Name", DANGLING, 0, NULL)); break;
	case 8: GIVES(DUNLIN_ERROR_BUFFER, dunlin_get_schema(client, DANGLING, 0, NULL)); break;
	case 9: GIVES(DUNLIN_ERROR_BUFFER, dunlin_get_error(DANGLING, 0, NULL)); break;
	case 10: GIVES(DUNLIN_ERROR_BUFFER, dunlin_list_entities(client, DANGLING, 0, NULL)); break;
	case 11: OK(dunlin_get_poses(client, DANGLING, 0, DANGLING)); break;
	case 12: OK(dunlin_get_column(client, DANGLING, 0, "Health.HP", 0, DANGLING)); break;
	case 13: OK(dunlin_set_viewers(client, DANGLING, 0)); break;
	case 14: OK(dunlin_set_instance_data(client, ship, DANGLING, 0)); break;
	case 15: OK(dunlin_convert_points(DUNLIN_SPACE_UNITY, DUNLIN_SPACE_GODOT, DANGLING, 0)); break;
	case 16: OK(dunlin_convert_poses(DUNLIN_SPACE_UNITY, DUNLIN_SPACE_GODOT, DANGLING, 0)); break;
	case 17: OK(dunlin_convert_matrices(DUNLIN_SPACE_UNITY, DUNLIN_SPACE_GODOT, DANGLING, 0)); break;
	case 18: OK(dunlin_new_mesh(client, &mesh_options, &mesh)); break;
	case 19:
		OK(dunlin_get_instances(client, mesh, &instances));
		THAT(instances.current == DANGLING);
		break;
	default:
		OK(dunlin_connect("localhost:1", &options, &other));
		OK(dunlin_destroy(other));
	}
}

enum { CALLS = 21 };
static pthread_barrier_t called;

/* A thread's first call gets a small Go stack, which has to grow. The thread stays, so that the next gets another. */
static void *call_and_stay(void *number) {
	make_call(*(int *)number);
	pthread_barrier_wait(&called);
	for (;;) {
		nanosleep(&(struct timespec){60, 0}, NULL);
	}
	return NULL;
}

int main(int argc, char **argv) {
	THAT(argc == 2);
	client = dial(argv[1]);
	UNTIL(client, status_of(client).complete);
	ship = one(client, "ship");
	pthread_barrier_init(&called, NULL, 2);
	for (int number = 0; number < CALLS; number++) {
		pthread_t thread;
		THAT(pthread_create(&thread, NULL, call_and_stay, &number) == 0);
		pthread_barrier_wait(&called);
	}
	OK(dunlin_destroy(client));
	return 0;
}
