/* The mistakes of a caller. Each must give its error, and leave the client working. */
#include "check.h"

#include <pthread.h>

static const char *address;
static dunlin_client c;
static dunlin_entity ship, buoy;
static dunlin_mesh mesh;

static double x;
static uint32_t n;
static char text[16];

static void too_early(void) {
	dunlin_message m;
	FAILS(STATE, "schema", dunlin_new_message(c, "Sink", &m));
	FAILS(STATE, "schema", dunlin_get_schema(c, text, sizeof text, &n));
	FAILS(STATE, "schema", dunlin_get_column(c, NULL, 0, "Health.HP", 0, NULL));
	GIVES(DUNLIN_DONE, dunlin_next_event(c, &event));
	THAT(dunlin_list_entities(c, NULL, 0, &n) == DUNLIN_OK && n == 0);
}

static void null_pointers(void) {
	dunlin_client other;
	dunlin_pose pose;
	dunlin_message m = message(c, "Order");
	dunlin_options options = {.struct_size = sizeof options, .payload_size = 1};
	dunlin_mesh_options loops = {.struct_size = sizeof loops, .skinned = 1, .loop_count = 1};
	SIZED(dunlin_look, look);
	SIZED(dunlin_smoothing, smoothing);
#define NIL(call) FAILS(NULL, "is NULL", call)
	NIL(dunlin_get_version(NULL));
	NIL(dunlin_connect(NULL, NULL, &other));
	NIL(dunlin_connect(address, NULL, NULL));
	NIL(dunlin_connect(address, &options, &other));
	NIL(dunlin_get_status(c, NULL));
	NIL(dunlin_get_schema(c, NULL, 1, &n));
	NIL(dunlin_set_camera(c, NULL));
	NIL(dunlin_next_event(c, NULL));
	NIL(dunlin_list_entities(c, NULL, 9, &n));
	NIL(dunlin_find_entity(c, 1, NULL));
	NIL(dunlin_get_entity_info(c, ship, NULL));
	NIL(dunlin_get_poses(c, NULL, 1, &pose));
	NIL(dunlin_get_poses(c, &ship, 1, NULL));
	NIL(dunlin_set_smoothing(c, NULL, &smoothing));
	NIL(dunlin_set_smoothing(c, "", NULL));
	NIL(dunlin_has(c, ship, NULL, &n));
	NIL(dunlin_watch_items(c, NULL));
	NIL(dunlin_match_name(c, NULL, "Bell", &n));
	NIL(dunlin_match_name(c, "Bell", NULL, &n));
	NIL(dunlin_match_name(c, "Bell", "Bell", NULL));
	NIL(dunlin_has(c, ship, "Health", NULL));
	NIL(dunlin_get_number(c, ship, NULL, &x));
	NIL(dunlin_get_number(c, m, NULL, &x));
	NIL(dunlin_get_number(c, m, "Small", NULL));
	NIL(dunlin_get_int(c, m, "Small", NULL));
	NIL(dunlin_get_uint(c, m, "Small", NULL));
	NIL(dunlin_get_entity(c, m, "Target", NULL));
	NIL(dunlin_get_length(c, m, "Way", NULL));
	NIL(dunlin_get_numbers(c, m, "Grid", NULL, 4, &n));
	NIL(dunlin_get_entities(c, m, "Escort", NULL, 4, &n));
	NIL(dunlin_get_string(c, m, "Name", NULL, 4, &n));
	NIL(dunlin_get_bytes(c, m, "Home", NULL, 4, &n));
	NIL(dunlin_get_column(c, NULL, 1, "Health.HP", 0, &x));
	NIL(dunlin_get_column(c, &ship, 1, NULL, 0, &x));
	NIL(dunlin_get_column(c, &ship, 1, "Health.HP", 0, NULL));
	NIL(dunlin_new_message(c, NULL, &m));
	NIL(dunlin_new_message(c, "Order", NULL));
	NIL(dunlin_set_number(c, m, NULL, 1));
	NIL(dunlin_set_numbers(c, m, "Way", NULL, 2));
	NIL(dunlin_set_entities(c, m, "Escort", NULL, 1));
	NIL(dunlin_set_string(c, m, "Name", NULL));
	NIL(dunlin_set_bytes(c, m, "Home", NULL, 1));
	NIL(dunlin_new_mesh(c, NULL, NULL));
	NIL(dunlin_new_mesh(c, &loops, &other));
	NIL(dunlin_set_look(c, NULL, &look));
	NIL(dunlin_set_look(c, "kraken", NULL));
	NIL(dunlin_set_viewers(c, NULL, 1));
	NIL(dunlin_set_origin(c, NULL));
	NIL(dunlin_set_instance_data(c, ship, NULL, 1));
	NIL(dunlin_get_instances(c, mesh, NULL));
	NIL(dunlin_convert_points(0, 1, NULL, 1));
	NIL(dunlin_convert_poses(0, 1, NULL, 1));
	NIL(dunlin_convert_matrices(0, 1, NULL, 1));
	NIL(dunlin_convert_viewer(0, 1, NULL));
	NIL(dunlin_convert_camera(0, 1, NULL));
	GIVES(DUNLIN_ERROR_NULL, dunlin_get_error(NULL, 1, &n));
	THAT(says("camera is NULL"));
}

static void bad_handles(void) {
	SIZED(dunlin_instances, instances);
	frame(c);
	dunlin_message old = message(c, "Sink");
	frame(c);
	dunlin_message m = message(c, "Sink"); /* in the same place as the old one */
	FAILS(HANDLE, "stale", dunlin_send(c, old, NULL));
	FAILS(HANDLE, "stale", dunlin_get_number(c, old, "Ship", &x));
	FAILS(HANDLE, "0x0 is not the handle of an entity", dunlin_get_number(c, 0, "Health.HP", &x));
	FAILS(HANDLE, "of an entity, not of a client", dunlin_update(ship));
	FAILS(HANDLE, "of an entity, not of a message", dunlin_set_number(c, ship, "Health.HP", 1));
	FAILS(HANDLE, "of a mesh, not of an entity", dunlin_has(c, mesh, "Health", &n));
	FAILS(HANDLE, "of a message, not of a mesh", dunlin_get_instances(c, m, &instances));
	FAILS(HANDLE, "of a client, not of an actor", dunlin_set_actor_ready(c, c, 1));
	for (int bit = 0; bit < 64; bit++) { /* a handle with one wrong bit is refused, unless that makes it a neighbour's */
		uint64_t flip = (uint64_t)1 << bit;
		THAT(dunlin_has(c, ship ^ flip, "Health", &n) == DUNLIN_ERROR_HANDLE || (bit >= 32 && bit < 36));
		GIVES(DUNLIN_ERROR_HANDLE, dunlin_send(c, m ^ flip, NULL));
		GIVES(DUNLIN_ERROR_HANDLE, dunlin_get_instances(c, mesh ^ flip, &instances));
	}

	dunlin_client other = dial(address);
	dunlin_mesh theirs;
	OK(dunlin_new_mesh(other, NULL, &theirs));
	UNTIL(other, status_of(other).complete) frame(c);
	FAILS(HANDLE, "another client's", dunlin_has(c, one(other, "ship"), "Health", &n));
	FAILS(HANDLE, "another client's", dunlin_get_instances(c, theirs, &instances));
	OK(dunlin_destroy(other));
	FAILS(HANDLE, "stale", dunlin_destroy(other));
}

static void wrong_names_and_types(void) {
	dunlin_message m;
	int64_t whole;
	FAILS(NAME, "no component named \"Helth\"", dunlin_get_number(c, ship, "Helth.HP", &x));
	FAILS(NAME, "no component named \"\"", dunlin_get_number(c, ship, "", &x));
	FAILS(NAME, "Health.hp: there is no field \"hp\", only HP", dunlin_get_number(c, ship, "Health.hp", &x));
	FAILS(NAME, "Health.?: there", dunlin_get_number(c, ship, "Health.\xff", &x));
	FAILS(NAME, "no field", dunlin_get_number(c, buoy, "Health.hp", &x));
	FAILS(NAME, "no field", dunlin_get_number(c, ship, "Health.HP.X", &x));
	FAILS(NAME, "no field", dunlin_get_column(c, &ship, 1, "Cargo.Way.X", 0, &x));
	FAILS(NAME, "index", dunlin_get_number(c, ship, "Cargo.Way[-1].X", &x));
	FAILS(NAME, "index", dunlin_get_number(c, ship, "Cargo.Way[0", &x));
	FAILS(NAME, "index", dunlin_get_number(c, ship, "Cargo.Way[0]X", &x));
	FAILS(NAME, "Kraken", dunlin_has(c, ship, "Kraken", &n));
	FAILS(NAME, "no command named \"Fly\"", dunlin_new_message(c, "Fly", &m));
	FAILS(ABSENT, "component", dunlin_get_number(c, buoy, "Health.HP", &x));
	FAILS(ABSENT, "too short", dunlin_get_number(c, ship, "Cargo.Way[2].X", &x));
	FAILS(ABSENT, "at most 2", dunlin_get_number(c, ship, "Cargo.Grid[2][0]", &x));
	FAILS(TYPE, "only a list", dunlin_get_number(c, ship, "Health.HP[0]", &x));
	FAILS(TYPE, "Cargo.Name is of the type string", dunlin_get_number(c, ship, "Cargo.Name", &x));
	FAILS(TYPE, "Health is of the type struct", dunlin_get_column(c, &ship, 1, "Health", 0, &x));
	FAILS(TYPE, "numbers", dunlin_get_numbers(c, ship, "Afloat", &x, 1, &n));
	FAILS(TYPE, "integer", dunlin_get_int(c, ship, "Cargo.Ore", &whole));
	FAILS(TYPE, "string", dunlin_get_string(c, ship, "Health.HP", text, sizeof text, &n));
	FAILS(TYPE, "bytes", dunlin_get_bytes(c, ship, "Health.HP", text, sizeof text, &n));
	FAILS(TYPE, "entity", dunlin_get_entity(c, ship, "Health.HP", &m));
	FAILS(TYPE, "list", dunlin_get_length(c, ship, "Health.HP", &n));
	FAILS(TYPE, "Sink is declared as command", dunlin_has(c, ship, "Sink", &n));
	FAILS(TYPE, "Health is declared as component", dunlin_new_message(c, "Health", &m));
	FAILS(TYPE, "Controls is declared as input", dunlin_send(c, message(c, "Controls"), NULL));
	FAILS(TYPE, "Sink is declared as command", dunlin_set_input(c, message(c, "Sink")));
}

/* Each is on the heap, at just its size, for a sanitizer to guard. */
static void short_buffers(void) {
	char *three = malloc(3);
	double *numbers = calloc(3, sizeof *numbers);
	dunlin_entity *two = calloc(2, sizeof *two);
	FAILS(BUFFER, "room for 7", dunlin_get_string(c, ship, "Cargo.Name", three, 3, &n));
	THAT(n == 6 && strcmp(three, "M") == 0); /* and not half of the next character */
	FAILS(BUFFER, "room for 4", dunlin_get_string(c, ship, "Livery.Name", three, 3, NULL));
	FAILS(BUFFER, "room for 4", dunlin_get_string(c, ship, "Livery.Name", NULL, 0, &n));
	THAT(dunlin_get_bytes(c, ship, "Cargo.Home", three, 3, &n) == DUNLIN_ERROR_BUFFER && n == 4);
	THAT(dunlin_get_numbers(c, ship, "Cargo.Way", numbers, 3, &n) == DUNLIN_ERROR_BUFFER && n == 4 && numbers[0] == 0);
	THAT(dunlin_get_entities(c, ship, "Cargo.Escort", two, 2, &n) == DUNLIN_ERROR_BUFFER && n == 3 && two[0] == 0);
	THAT(dunlin_list_entities(c, two, 2, &n) == DUNLIN_ERROR_BUFFER && n == 4 && two[0] == 0);
	THAT(dunlin_get_schema(c, three, 3, &n) == DUNLIN_ERROR_BUFFER && n > 1000);
	THAT(dunlin_get_error(three, 3, &n) == DUNLIN_ERROR_BUFFER && n == strlen(error_text()) && strcmp(three, "th") == 0);
	free(three), free(numbers), free(two);
}

static void bad_values(void) {
	dunlin_client other;
	const float nine[9] = {0};
	const dunlin_vec3 nowhere = {NAN, 0, 0};
#define BAD(words, call) FAILS(ARGUMENT, words, call)
#define WITH(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
	BAD("transport 3", dunlin_connect(address, WITH(dunlin_options, .transport = 3), &other));
	BAD("timeout", dunlin_connect(address, WITH(dunlin_options, .timeout = NAN), &other));
	BAD("negative", dunlin_connect(address, WITH(dunlin_options, .timeout = -1), &other));
	BAD("time", dunlin_update_at(c, INFINITY));
	BAD("negative", dunlin_set_camera(c, WITH(dunlin_camera, .radius = -1)));
	BAD("reserved", dunlin_set_camera(c, WITH(dunlin_camera, .reserved = 1)));
	BAD("mode", dunlin_set_smoothing(c, "", WITH(dunlin_smoothing, .mode = 256)));
	BAD("Linger", dunlin_set_smoothing(c, "ship", WITH(dunlin_smoothing, .linger = -1)));
	BAD("Floats", dunlin_new_mesh(c, WITH(dunlin_mesh_options, .floats = 9), &other));
	BAD("To must", dunlin_set_look(c, "kraken", WITH(dunlin_look, .high = {.to = 9}, .low = {.to = 5})));
	BAD("FOV", dunlin_set_viewers(c, WITH(dunlin_viewer, .fov = 90), 1));
	BAD("finite", dunlin_set_origin(c, &nowhere));
	BAD("at most 8", dunlin_set_instance_data(c, ship, nine, 9));
	BAD("space 4", dunlin_get_instances(c, mesh, WITH(dunlin_instances, .space = 4)));
	BAD("space -1", dunlin_convert_points(-1, 0, NULL, 0));
	BAD("Bid.Price is 0, below its minimum 1", dunlin_set_int(c, message(c, "Bid"), "Price", 0));
	THAT(number(c, message(c, "Bid"), "Price") == 1);
	FAILS(HANDLE, "not of a mesh", dunlin_set_look(c, "kraken", WITH(dunlin_look, .low = {.to = 5, .mesh = ship})));
	FAILS(STATE, "\"ship\" has arrived", dunlin_set_look(c, "ship", WITH(dunlin_look, .radius = 1)));
	FAILS(STATE, "has arrived", dunlin_set_look(c, "", WITH(dunlin_look, .radius = 1)));
	FAILS(STATE, "keep to one", dunlin_update_at(c, 1));
}

/* Programs built with an earlier or a later header have structs of other sizes. */
static void other_sizes(void) {
	uint32_t *early = calloc(4, sizeof *early);
	FAILS(ARGUMENT, "struct_size of status is 0", dunlin_get_status(c, (void *)early));
	early[0] = sizeof early;
	FAILS(ARGUMENT, "must be its sizeof", dunlin_get_status(c, (void *)early));
	early[0] = 16;
	THAT(dunlin_get_status(c, (void *)early) == DUNLIN_OK && early[0] == 16 && early[1] == DUNLIN_STATE_CONNECTED);
	early[1] = early[3] = 0;
	OK(dunlin_set_viewers(c, (void *)early, 1));
	free(early);

	struct { dunlin_status known; uint64_t more; } status = {{.struct_size = sizeof status}, 1};
	THAT(dunlin_get_status(c, &status.known) == DUNLIN_OK && status.known.entities == 4 && status.more == 0);
	struct { dunlin_viewer known; uint64_t more; } viewers[2] = {{{.struct_size = sizeof *viewers}, 0}, {{.struct_size = sizeof *viewers}, 0}};
	OK(dunlin_set_viewers(c, &viewers[0].known, 2));
	viewers[1].more = 1;
	FAILS(ARGUMENT, "this release", dunlin_set_viewers(c, &viewers[0].known, 2));
}

/* Uses the client, with an error of its own, until one of the threads has destroyed it. */
static void *meddle(void *name) {
	THAT(*error_text() == 0);
	for (int i = 0;; i++) {
		double hp = 100;
		dunlin_result result = i == 2000 ? dunlin_destroy(c) : i % 2 ? dunlin_update(c) : dunlin_get_number(c, ship, "Health.HP", &hp);
		THAT((result == DUNLIN_OK || result == DUNLIN_ERROR_HANDLE) && hp == 100);
		if ((result = dunlin_get_number(c, ship, name, &hp)) == DUNLIN_ERROR_HANDLE) {
			return NULL;
		}
		THAT(result == DUNLIN_ERROR_NAME && says(name));
	}
}

static void threads(void) {
	static char names[4][8] = {"Auk", "Knot", "Ruff", "Tern"};
	pthread_t all[4];
	for (int i = 0; i < 4; i++) {
		THAT(pthread_create(&all[i], NULL, meddle, names[i]) == 0);
	}
	for (int i = 0; i < 4; i++) {
		THAT(pthread_join(all[i], NULL) == 0);
	}
}

int main(int argc, char **argv) {
	THAT(argc == 2 && dunlin_get_version(&n) == DUNLIN_OK && n == DUNLIN_VERSION);
	c = dial(address = argv[1]);
	OK(dunlin_new_mesh(c, NULL, &mesh));
	too_early();
	UNTIL(c, status_of(c).complete);
	ship = one(c, "ship"), buoy = one(c, "buoy");
	null_pointers();
	bad_handles();
	wrong_names_and_types();
	short_buffers();
	bad_values();
	other_sizes();
	order(c, "Hurt", 0);
	UNTIL(c, happened(c, DUNLIN_EVENT_REFUSED, ""));
	THAT(event.command == 1); /* so nothing else was sent */
	threads();
	return 0;
}
