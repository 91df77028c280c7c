/* Follows the birds of the hello server for two seconds, as a native engine would: the nearest as
 * actors, and the rest as instances in Unreal's space. It prints where an engine would draw.
 *
 *   go run ./examples/hello/server &
 *   go build -buildmode=c-shared -o libdunlin.so ./capi
 *   cc -Icapi examples/c/birds.c -L. -ldunlin -Wl,-rpath,. -o birds && ./birds localhost:8080
 */
#define _POSIX_C_SOURCE 200809L /* for nanosleep */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "dunlin.h"

enum { FRAME_RATE = 60, BIRD_ACTOR = 1 };

static void check(dunlin_result result) {
	if (result != DUNLIN_OK) {
		char text[2048];
		dunlin_get_error(text, sizeof text, NULL);
		fprintf(stderr, "birds: %s\n", text);
		exit(1);
	}
}

static void wait_a_frame(void) {
	struct timespec span = {0, 1000000000L / FRAME_RATE};
	nanosleep(&span, NULL);
}

static dunlin_mesh set_up(dunlin_client client) {
	dunlin_look look = {.struct_size = sizeof look, .radius = 1, .high = {.to = 15, .max = 3, .actor_kind = BIRD_ACTOR}, .low = {.to = 500}};
	check(dunlin_new_mesh(client, NULL, &look.low.mesh));
	check(dunlin_set_look(client, "bird", &look));

	/* An engine sets this in each frame, from its camera. */
	dunlin_viewer viewer = {.struct_size = sizeof viewer, .position = {25000, -25000, 200}, .forward = {1, 0, 0}};
	check(dunlin_convert_viewer(DUNLIN_SPACE_UNREAL, DUNLIN_SPACE_DUNLIN, &viewer));
	check(dunlin_set_viewers(client, &viewer, 1));
	return look.low.mesh;
}

static void handle_events(dunlin_client client) {
	dunlin_event event = {.struct_size = sizeof event};
	while (dunlin_next_event(client, &event) == DUNLIN_OK) {
		if (event.kind == DUNLIN_EVENT_ACTOR_ENABLE) {
			double hp;
			check(dunlin_get_number(client, event.entity, "Health.HP", &hp));
			check(dunlin_convert_poses(DUNLIN_SPACE_DUNLIN, DUNLIN_SPACE_UNREAL, &event.pose, 1));
			printf("an actor shows bird %u, with %g HP, at %.0f, %.0f cm\n", (unsigned)event.id, hp, event.pose.position.x, event.pose.position.y);
		} else if (event.kind == DUNLIN_EVENT_FORGIVEN) {
			char text[2048];
			check(dunlin_get_string(client, event.message, "Text", text, sizeof text, NULL));
			fprintf(stderr, "birds: %s\n", text);
		}
	}
}

/* The buffer grows as it has to. */
static void read_instances(dunlin_client client, dunlin_mesh mesh, dunlin_instances *instances) {
	dunlin_result result;
	while ((result = dunlin_get_instances(client, mesh, instances)) == DUNLIN_ERROR_BUFFER) {
		instances->capacity = 2 * instances->count;
		instances->current = realloc(instances->current, instances->capacity * 16 * sizeof(float));
		if (instances->current == NULL) {
			abort();
		}
	}
	check(result);
}

int main(int argc, char **argv) {
	/* Being lenient, it plays on if a later server has no Health. */
	dunlin_options options = {.struct_size = sizeof options, .build = 1, .lenient = 1};
	dunlin_client client;
	check(dunlin_connect(argc > 1 ? argv[1] : "localhost:8080", &options, &client));
	dunlin_mesh mesh = set_up(client);

	dunlin_status status = {.struct_size = sizeof status};
	dunlin_instances instances = {.struct_size = sizeof instances, .space = DUNLIN_SPACE_UNREAL};
	for (int frame = 0; frame < 2 * FRAME_RATE; frame += status.state == DUNLIN_STATE_CONNECTED) {
		check(dunlin_update(client));
		check(dunlin_get_status(client, &status));
		handle_events(client);
		read_instances(client, mesh, &instances);
		if (frame % FRAME_RATE == FRAME_RATE - 1 && instances.count > 0) {
			const float *position = instances.current + 12;
			printf("at %.2f s, %u of %u birds are instances; one is at %.0f, %.0f cm\n",
			       status.time, (unsigned)instances.count, (unsigned)status.entities, position[0], position[1]);
		}
		wait_a_frame();
	}

	free(instances.current);
	check(dunlin_destroy(client));
	return 0;
}
