/* A program of one build on the server of another, which is in patching_test.go. */
#include "check.h"
#include <stddef.h>

static const char *address;

static dunlin_client join(dunlin_options options) {
	dunlin_client c;
	OK(dunlin_connect(address, &options, &c));
	UNTIL(c, status_of(c).complete || status_of(c).state == DUNLIN_STATE_ENDED);
	return c;
}

static int matches(dunlin_client c, const char *name, const char *yours) {
	uint32_t same = 9;
	OK(dunlin_match_name(c, name, yours, &same));
	return (int)same;
}

/* A program from before the option existed has build 0, whatever lies behind its struct. */
static void old_builds_are_turned_away(void) {
	dunlin_client c = join((dunlin_options){.struct_size = sizeof(dunlin_options), .build = 6});
	FAILS(ENDED, "build 6 is too old", dunlin_update(c));
	OK(dunlin_destroy(c));
	c = join((dunlin_options){.struct_size = offsetof(dunlin_options, build), .build = 7});
	FAILS(ENDED, "build 0 is too old", dunlin_update(c));
	OK(dunlin_destroy(c));
}

static void former_names_are_found(dunlin_client c) {
	dunlin_entity ship = one(c, "ship");
	uint32_t has;
	THAT(number(c, ship, "Health.HP") == 300 && number(c, ship, "Hull.HP") == 300);
	THAT(number(c, ship, "Keel.Life|Hull.Life|Hull.Points|Hull.Plating") == 300);
	THAT(dunlin_has(c, ship, "Keel|Health", &has) == DUNLIN_OK && has == 1);
	THAT(number(c, message(c, "Helm|Sail"), "Canvas|Sails") == 3);
	THAT(matches(c, "Chime", "Bell") && matches(c, "Chime", "Gong|Chime") && matches(c, "Hull.Points", "Health.HP"));
	THAT(!matches(c, "Hull", "Bell") && !matches(c, "Hull.Points", "Hull") && !matches(c, "ship", "Bell") && !matches(c, "", "Bell"));
}

/* Lenience does not reach to a conflict, nor to what no schema allows. */
static void faults_stay_errors(dunlin_client c) {
	double x;
	FAILS(TYPE, "Hull.Rank is of the type string", dunlin_get_number(c, one(c, "ship"), "Health.Rank", &x));
	FAILS(NAME, "index", dunlin_get_number(c, one(c, "ship"), "Hull.Lamps[x]", &x));
	FAILS(ARGUMENT, "NaN", dunlin_set_number(c, message(c, "Sail"), "Trim", NAN));
	FAILS(NAME, "no command", dunlin_new_message(c, "", &(dunlin_message){0}));
}

static void a_strict_client_gets_errors(dunlin_client c) {
	double shield = 50;
	dunlin_message m = 0;
	FAILS(NAME, "no field \"Shield\"", dunlin_get_number(c, one(c, "ship"), "Hull.Shield|Keel.Shield", &shield));
	FAILS(NAME, "no command named \"Fly\"", dunlin_new_message(c, "Fly", &m));
	FAILS(NAME, "no type named \"Bel\"", dunlin_match_name(c, "Chime", "Bel", &(uint32_t){0}));
	THAT(shield == 50 && m == 0);
	THAT(dunlin_update(c) == DUNLIN_OK && !happened(c, DUNLIN_EVENT_FORGIVEN, "Fly"));
}

static void what_is_lacking_reads_as_zero(dunlin_client c) {
	dunlin_entity ship = one(c, "ship"), target = ship;
	double numbers[2] = {1, 1};
	uint32_t n = 1;
	THAT(number(c, ship, "Hull.Shield") == 0 && number(c, ship, "Mana.Left") == 0 && strcmp(string(c, ship, "Hull.Motto"), "") == 0);
	THAT(number(c, ship, "Hull.Lamps[2]") == 0);
	THAT(dunlin_has(c, ship, "Mana", &n) == DUNLIN_OK && n == 0 && !matches(c, "Mana", "Mana"));
	THAT(dunlin_get_entity(c, ship, "Hull.Target", &target) == DUNLIN_OK && target == 0);
	THAT(dunlin_get_numbers(c, ship, "Hull.Aim", numbers, 2, NULL) == DUNLIN_OK && numbers[1] == 0);
	THAT(dunlin_get_column(c, &ship, 1, "Hull.Shield", 50, numbers) == DUNLIN_OK && numbers[0] == 50);
	OK(dunlin_watch_items(c, "Mana"));
	GIVES(DUNLIN_ERROR_NULL, dunlin_get_number(c, ship, "Hull.Shield", NULL));
}

static void what_does_not_fit_is_clamped(dunlin_client c) {
	dunlin_entity ship = one(c, "ship");
	int64_t whole;
	uint64_t wide = 1;
	THAT(dunlin_get_int(c, ship, "Hull.Fame", &whole) == DUNLIN_OK && whole == INT64_MAX);
	THAT(dunlin_get_uint(c, ship, "Hull.Debt", &wide) == DUNLIN_OK && wide == 0);
	THAT(dunlin_get_int(c, ship, "Hull.Speed", &whole) == DUNLIN_OK && whole == 3);
	OK(dunlin_update(c));
	THAT(happened(c, DUNLIN_EVENT_FORGIVEN, "Hull.Fame") && strstr(string(c, event.message, "Text"), "too large"));
}

static void each_path_is_reported_once(dunlin_client c) {
	dunlin_entity ship = one(c, "ship");
	THAT(number(c, ship, "Hull.Masts[0]") == 0 && number(c, ship, "Hull.Masts[1]") == 0 && number(c, ship, "Hull.Masts{fore}") == 0);
	OK(dunlin_update(c));
	THAT(happened(c, DUNLIN_EVENT_FORGIVEN, "Hull.Masts[]") && !happened(c, DUNLIN_EVENT_FORGIVEN, "Hull.Masts[]"));
	THAT(number(c, ship, "Hull.Masts[0]") == 0);
	OK(dunlin_update(c));
	THAT(!happened(c, DUNLIN_EVENT_FORGIVEN, "Hull.Masts[]"));
}

/* The server rings the bell for just this order. */
static dunlin_message old_order(dunlin_client c) {
	const double way[] = {0, 10, 5}, lamps[] = {-1, 5, 5};
	const dunlin_entity escort[] = {one(c, "ship"), 0};
	dunlin_message m = message(c, "Sail");
	OK(dunlin_set_int(c, m, "Speed", 261));
	OK(dunlin_set_int(c, m, "Trim", -3));
	OK(dunlin_set_number(c, m, "Oars", 1));
	OK(dunlin_set_string(c, m, "Word", "aho\xc3\xbf"));
	OK(dunlin_set_string(c, m, "Stance", "roam"));
	OK(dunlin_set_string(c, m, "Stance", "flee"));
	OK(dunlin_set_numbers(c, m, "Way", way, 3));
	OK(dunlin_set_length(c, m, "Legs", 3));
	OK(dunlin_set_number(c, m, "Legs[2]", 5));
	OK(dunlin_set_numbers(c, m, "Lamps", lamps, 3));
	OK(dunlin_set_entities(c, m, "Escort", escort, 2));
	OK(dunlin_set_int(c, m, "Flags{257}", 1));
	OK(dunlin_set_int(c, m, "Flags{1}", 1));
	OK(dunlin_set_int(c, m, "Flags{2}", 1));
	return m;
}

static void a_lost_command_is_refused_and_the_next_carried_out(dunlin_client c) {
	uint64_t lost;
	dunlin_message fly = message(c, "Fly");
	OK(dunlin_set_number(c, fly, "Height", 9));
	OK(dunlin_send(c, fly, &lost));
	OK(dunlin_set_input(c, message(c, "Controls")));
	OK(dunlin_send(c, old_order(c), NULL));
	int refused = 0, rung = 0, reported = 0;
	UNTIL(c, refused && rung) {
		while (dunlin_next_event(c, &event) == DUNLIN_OK) {
			if (event.kind == DUNLIN_EVENT_REFUSED) {
				const char *text = string(c, event.message, "Text");
				that(event.command == lost && strstr(text, "no command \"Fly\""), text, __LINE__);
				refused++;
			}
			rung += event.kind == DUNLIN_EVENT_GAME && matches(c, event.name, "Bell");
			reported += event.kind == DUNLIN_EVENT_FORGIVEN && (!strcmp(event.name, "Fly") || !strcmp(event.name, "Steer.Speed"));
		}
	}
	THAT(reported == 2 && status_of(c).state == DUNLIN_STATE_CONNECTED);
}

int main(int argc, char **argv) {
	THAT(argc == 2);
	address = argv[1];
	old_builds_are_turned_away();
	for (uint32_t lenient = 0; lenient < 2; lenient++) {
		dunlin_client c = join((dunlin_options){.struct_size = sizeof(dunlin_options), .build = 7, .lenient = lenient});
		former_names_are_found(c);
		faults_stay_errors(c);
		if (lenient) {
			what_is_lacking_reads_as_zero(c);
			what_does_not_fit_is_clamped(c);
			each_path_is_reported_once(c);
			a_lost_command_is_refused_and_the_next_carried_out(c);
		} else {
			a_strict_client_gets_errors(c);
		}
		OK(dunlin_destroy(c));
	}
	return 0;
}
