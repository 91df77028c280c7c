/* Maps, and the events about items. The server is in patching_test.go. */
#include "check.h"

#define ODD_KEY "{a.|\\}\\\\}"

static dunlin_client c;
static dunlin_entity ship;

static uint32_t length(dunlin_record from, const char *path) {
	uint32_t n;
	OK(dunlin_get_length(c, from, path, &n));
	return n;
}

static void read_maps(void) {
	double x;
	THAT(length(ship, "Hold.Stock") == 3 && number(c, ship, "Hold.Stock{tea}") == 1 && number(c, ship, "Hold.Stock" ODD_KEY) == 3);
	THAT(strcmp(string(c, ship, "Hold.Stock[1].Key"), "ore") == 0 && number(c, ship, "Hold.Stock[1].Value") == 2);
	THAT(number(c, ship, "Hold.Berths[0].Key") == -3 && number(c, ship, "Hold.Berths{5}.Fee") == 1);
	THAT(number(c, ship, "Hold.Berths{-3}.Goods{7}") == 8 && number(c, ship, "Hold.Wares{x|y}|Hold.Stock{ore}") == 2);
	THAT(dunlin_get_column(c, &ship, 1, "Hold.Stock{rum}", -1, &x) == DUNLIN_OK && x == -1);
	FAILS(ABSENT, "no such key", dunlin_get_number(c, ship, "Hold.Stock{rum}", &x));
	FAILS(ABSENT, "no such key", dunlin_get_number(c, ship, "Hold.Berths{65541}.Fee", &x));
	FAILS(ABSENT, "too short", dunlin_get_number(c, ship, "Hold.Stock[3].Value", &x));
	FAILS(NAME, "brace", dunlin_get_number(c, ship, "Hold.Stock{ore\\", &x));
	FAILS(TYPE, "whole numbers", dunlin_get_number(c, ship, "Hold.Berths{ore}.Fee", &x));
	FAILS(TYPE, "only a map", dunlin_get_number(c, ship, "Hold.Log{1}", &x));
}

static dunlin_message write_maps(void) {
	const double entry[] = {1, 1}, log[] = {1, 2, 3};
	dunlin_message m = message(c, "Stow");
	OK(dunlin_set_int(c, m, "Stock{rum}", 1));
	OK(dunlin_set_int(c, m, "Stock" ODD_KEY, 3));
	OK(dunlin_set_int(c, m, "Stock{ore}", 9));
	OK(dunlin_set_int(c, m, "Stock{rum}", 4));
	OK(dunlin_set_int(c, m, "Berths{-3}.Goods{7}", 8));
	OK(dunlin_set_int(c, m, "Berths[0].Value.Fee", 4));
	OK(dunlin_set_int(c, m, "Berths{-9}.Goods{2}", 1));
	OK(dunlin_set_int(c, m, "Berths{-9}.Goods{1}", 1));
	OK(dunlin_set_numbers(c, m, "Log", log, 3));
	THAT(number(c, m, "Berths{-9}.Fee") == 2);

	/* None of these may leave a key behind. */
	FAILS(ARGUMENT, "256", dunlin_set_int(c, m, "Stock{gin}", 256));
	FAILS(ARGUMENT, "limit 8", dunlin_set_int(c, m, "Stock{frankincense}", 1));
	FAILS(ARGUMENT, "the key is 256", dunlin_set_int(c, m, "Berths{-5}.Goods{256}", 1));
	FAILS(ARGUMENT, "limit 2", dunlin_set_int(c, m, "Berths{-9}.Goods{3}", 1));
	FAILS(TYPE, "key cannot be set", dunlin_set_string(c, m, "Stock[0].Key", "zinc"));
	FAILS(TYPE, "key cannot be set", dunlin_set_numbers(c, m, "Berths{-9}.Goods[0]", entry, 2));
	FAILS(TYPE, "is a map", dunlin_set_length(c, m, "Stock", 4));
	THAT(length(m, "Stock") == 3 && length(m, "Berths") == 2);
	return m;
}

/* Returns a line for each item event up to the change of Hold. */
static const char *item_events(void) {
	static char told[1024];
	int used = 0, changed = 0;
	UNTIL(c, changed) {
		while (dunlin_next_event(c, &event) == DUNLIN_OK) {
			that(event.kind != DUNLIN_EVENT_REFUSED, "the command is carried out", __LINE__);
			changed |= event.kind == DUNLIN_EVENT_CHANGED && strcmp(event.name, "Hold") == 0;
			if (event.kind < DUNLIN_EVENT_ITEM_ADDED) {
				continue;
			}
			THAT(event.entity == ship && !changed && used < 900);
			used += sprintf(told + used, "%c %s %u", "+~-"[event.kind - DUNLIN_EVENT_ITEM_ADDED], event.name, (unsigned)event.index);
			if (strcmp(event.name, "Hold.Stock") == 0) {
				used += sprintf(told + used, " %s", string(c, event.message, "Key"));
			} else if (event.message != 0) {
				used += sprintf(told + used, " %g", number(c, event.message, "Key"));
			}
			used += sprintf(told + used, "\n");
		}
	}
	return told;
}

static void a_flood_of_items_is_cut_short(void) {
	int told = 0, untold = 0;
	OK(dunlin_send(c, message(c, "Flood"), NULL));
	UNTIL(c, untold) {
		while (dunlin_next_event(c, &event) == DUNLIN_OK) {
			told += event.kind == DUNLIN_EVENT_ITEM_ADDED;
			untold += event.kind == DUNLIN_EVENT_ITEMS_UNTOLD && event.entity == ship && strcmp(event.name, "Hold") == 0;
		}
	}
	THAT(untold == 1 && told > 0 && told < 2000 && length(ship, "Hold.Log") == 60000);
}

int main(int argc, char **argv) {
	THAT(argc == 2);
	dunlin_options options = {.struct_size = sizeof options, .max_memory = 4 << 20};
	OK(dunlin_connect(argv[1], &options, &c));
	FAILS(STATE, "not known", dunlin_watch_items(c, "Hold"));
	UNTIL(c, status_of(c).complete);
	ship = one(c, "ship");
	read_maps();

	FAILS(NAME, "Hld", dunlin_watch_items(c, "Hld"));
	OK(dunlin_watch_items(c, "Hold"));
	OK(dunlin_watch_items(c, "Hold"));
	OK(dunlin_send(c, write_maps(), NULL));
	const char *told = item_events();
	const char *want =
		"~ Hold.Stock 1 ore\n"
		"+ Hold.Stock 2 rum\n"
		"- Hold.Stock 3 tea\n"
		"+ Hold.Berths 0 -9\n"
		"- Hold.Berths 2 5\n"
		"+ Hold.Log 2\n";
	that(strcmp(told, want) == 0, told, __LINE__);
	THAT(number(c, ship, "Hold.Berths{-9}.Goods[0].Key") == 1 && length(ship, "Deck.Guns") == 1);

	a_flood_of_items_is_cut_short();
	OK(dunlin_destroy(c));
	return 0;
}
