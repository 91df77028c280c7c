/* dunlin.h: a client of any Dunlin server, for C99, C++ and whatever can call them.
 * docs/reference/native.md is the manual. Dunlin is under the MIT licence.
 *
 * Results  Every function returns DUNLIN_OK or another result. After an error nothing has changed,
 *          and dunlin_get_error has the cause in words. Later releases may add results, causes and
 *          kinds of event, so pass over those that you do not know.
 * Memory   No function returns a pointer, keeps one of yours, or calls you back. What you pass in is
 *          copied, and what you ask for is copied into your buffer. Text is UTF-8.
 * Buffers  A buffer comes with its capacity, in items, and a count for the function to set, which may
 *          be NULL. If it is too short, the result is DUNLIN_ERROR_BUFFER and the count is still set.
 *          Text ends with a NUL, which needs room but is not counted, and as much of it as fits is
 *          written. A buffer or an array of no items may be NULL or dangling, as in Rust.
 * Handles  A handle is a number, and 0 is none. It is checked on each use, and never comes back to life.
 * Structs  One that begins with struct_size may grow at its end. Zero it, which gives the defaults, and
 *          set struct_size to its sizeof. The others never change.
 * Threads  Any thread may call any function at any time. Calls on one client take turns.
 * Space    Metres, radians and seconds; right-handed, with Z up and models facing +X.
 */
#ifndef DUNLIN_H
#define DUNLIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Results and handles ------------------------------------------------------------------------------- */

/* The release of this header, as 1000000 * major + 1000 * minor + patch. */
#define DUNLIN_VERSION 1000

typedef int32_t dunlin_result;
enum {
	DUNLIN_OK = 0,
	DUNLIN_DONE = 1,           /* there are no more events, which is no error */
	DUNLIN_ERROR_NULL = 2,     /* a pointer is NULL */
	DUNLIN_ERROR_HANDLE = 3,   /* a handle is stale, of another kind or of another client */
	DUNLIN_ERROR_ARGUMENT = 4, /* a value is out of range */
	DUNLIN_ERROR_NAME = 5,     /* the schema has no such type or field */
	DUNLIN_ERROR_TYPE = 6,     /* it has, but of another kind */
	DUNLIN_ERROR_ABSENT = 7,   /* the entity lacks the component, the list or map the item, or the client the id */
	DUNLIN_ERROR_BUFFER = 8,   /* a buffer is too short */
	DUNLIN_ERROR_STATE = 9,    /* it is too early or too late for this call */
	DUNLIN_ERROR_BACKLOG = 10, /* too many commands or inputs are waiting */
	DUNLIN_ERROR_ENDED = 11,   /* the session is over */
	DUNLIN_ERROR_INTERNAL = 12 /* a fault of the library's; all that is left is to destroy the client */
};

typedef uint64_t dunlin_client;  /* until dunlin_destroy, which ends all its other handles too */
typedef uint64_t dunlin_entity;  /* until the update after the one that removes it, or while it lingers */
typedef uint64_t dunlin_message; /* an event's value, a command or an input; until the next update */
typedef uint64_t dunlin_record;  /* an entity or a message */
typedef uint64_t dunlin_mesh;    /* as long as its client */
typedef uint64_t dunlin_actor;   /* until the update that releases it */

typedef struct dunlin_vec3 { double x, y, z; } dunlin_vec3;
typedef struct dunlin_quat { double x, y, z, w; } dunlin_quat;

/* Where to draw an entity. The rotation includes the heading, which is the angle about the up axis. */
typedef struct dunlin_pose {
	dunlin_vec3 position;
	dunlin_vec3 velocity;
	dunlin_quat rotation;
	dunlin_vec3 scale;
	double heading;
} dunlin_pose;

/* The release of the library. It serves programs built with that header or any earlier one. */
dunlin_result dunlin_get_version(uint32_t *version);
/* The text of this thread's latest error, in under 2048 bytes. A failure of this call leaves it as it is. */
dunlin_result dunlin_get_error(char *text, uint32_t capacity, uint32_t *length);

/* Sessions ------------------------------------------------------------------------------------------ */

enum {
	DUNLIN_TRANSPORT_AUTO = 0, /* WebTransport where it is offered and gets through, or else WebSocket */
	DUNLIN_TRANSPORT_WEBSOCKET = 1,
	DUNLIN_TRANSPORT_WEBTRANSPORT = 2
};

typedef struct dunlin_options {
	uint32_t struct_size;
	int32_t transport;
	double timeout;          /* of silence, after which it dials again; 0 means 10 */
	uint32_t spawn_budget;   /* actors bound in an update; 0 means 4 */
	uint32_t release_budget; /* actors released in an update; 0 means 4 */
	int32_t pool;            /* hidden actors kept of each kind; 0 means 32, and less none */
	uint32_t payload_size;
	const void *payload;     /* for the server's OnJoin */
	const char *match;       /* the world to join, on a host that runs several */
	const char *ticket;      /* the proof of the right to join */
	uint64_t max_memory;     /* bytes that the server may make the client keep; 0 means 128 MiB and 1 KiB an entity, up to 1 GiB */
	uint32_t build;          /* numbers this build of your client, for a server that turns old ones away */
	uint32_t lenient;        /* 1 plays on where the server's schema is not the one that you wrote for; see Fields */
} dunlin_options;

enum {
	DUNLIN_STATE_CONNECTING = 0, /* the schema is not known yet */
	DUNLIN_STATE_CONNECTED = 1,
	DUNLIN_STATE_RECONNECTING = 2, /* commands wait, and the session will carry on */
	DUNLIN_STATE_ENDED = 3
};

enum {
	DUNLIN_CAUSE_NONE = 0,
	DUNLIN_CAUSE_OTHER = 1,
	DUNLIN_CAUSE_UNREACHABLE = 2,
	DUNLIN_CAUSE_LEFT = 3,
	DUNLIN_CAUSE_KICKED = 4,
	DUNLIN_CAUSE_REFUSED = 5,
	DUNLIN_CAUSE_FULL = 6,
	DUNLIN_CAUSE_MISMATCH = 7,
	DUNLIN_CAUSE_MALFORMED = 8,
	DUNLIN_CAUSE_TIMED_OUT = 9,
	DUNLIN_CAUSE_OVERRUN = 10,
	DUNLIN_CAUSE_SHUTDOWN = 11
};

typedef struct dunlin_status {
	uint32_t struct_size;
	int32_t state;
	int32_t cause;      /* why the session ended */
	uint32_t complete;  /* 1 while the client has all that the server means it to have */
	uint32_t datagrams; /* 1 while it is connected by WebTransport */
	uint32_t entities;
	double time;        /* the game's time that the last update showed */
	double delta;       /* how far that moved */
	int64_t tick;
	dunlin_entity hero; /* the entity that the player controls */
	double speed;       /* how fast the game's time runs: 0 in a pause, and 1 for real time */
	double real_time;   /* time and delta on a clock that keeps to real time, for what goes on in a pause */
	double real_delta;
} dunlin_status;

/* Where the player would like to look: a rectangle on the ground, with a radius round it. */
typedef struct dunlin_camera {
	uint32_t struct_size;
	uint32_t reserved;
	dunlin_vec3 center; /* its height is ignored */
	dunlin_vec3 half;   /* likewise */
	double radius;
	double resolution;  /* metres a pixel, to be served no finer; 0 leaves that to distance */
} dunlin_camera;

/* Makes a client, which dials in its first update. The address is HOST:PORT or a ws:// or wss:// URL.
 * The options may be NULL. No function but dunlin_destroy waits for the network. */
dunlin_result dunlin_connect(const char *address, const dunlin_options *options, dunlin_client *client);
/* Leaves the game and frees the client. Its actors get no more events. It waits up to 2 s for the server to
 * take the commands that were sent, and up to 250 ms more for it to hear the goodbye. */
dunlin_result dunlin_destroy(dunlin_client client);
/* Takes in what has arrived, moves the entities, and sends what is due. Call it once a frame. The world
 * changes nowhere else. After DUNLIN_ERROR_ENDED, the events and the world can still be read. */
dunlin_result dunlin_update(dunlin_client client);
/* The same, for a frame's time on a real-time clock of yours. A client keeps to one of the two. */
dunlin_result dunlin_update_at(dunlin_client client, double seconds);
dunlin_result dunlin_get_status(dunlin_client client, dunlin_status *status);

/* The shape of the fog's map. It has no cells until the server has sent some. */
typedef struct dunlin_fog {
	uint32_t struct_size;
	uint32_t version; /* rises whenever the cells have changed */
	uint32_t width, height;
	double left, bottom, cell_size;
} dunlin_fog;

/* Gives what the player's teams have explored and have in sight. Cell (x, y) is at y * width + x: 0 if
 * unexplored, 128 if explored, and 255 if in sight. With a capacity of 0 it gives only the shape. */
dunlin_result dunlin_get_fog(dunlin_client client, dunlin_fog *fog, uint8_t *cells, uint32_t capacity);

/* The server's schema, as the JSON of docs/reference/wire-values.md. */
dunlin_result dunlin_get_schema(dunlin_client client, char *text, uint32_t capacity, uint32_t *length);
/* Moves the views that the server lets roam. It decides what arrives; viewers decide what is drawn. */
dunlin_result dunlin_set_camera(dunlin_client client, const dunlin_camera *camera);

/* Events -------------------------------------------------------------------------------------------- */

enum {
	DUNLIN_EVENT_ADDED = 1,         /* entity; name is its template */
	DUNLIN_EVENT_REMOVED = 2,       /* entity, reason; name is its template */
	DUNLIN_EVENT_CHANGED = 3,       /* entity; name is the component that it gained, changed or lost */
	DUNLIN_EVENT_GAME = 4,          /* message, time; name is its type, and entity its source, if any */
	DUNLIN_EVENT_REFUSED = 5,       /* command; message has the server's reason as the string "Text" */
	/* An actor's life is SPAWN (BIND (MOVE | ENABLE)* DISABLE)+ RELEASE. Each has actor and actor_kind. */
	DUNLIN_EVENT_ACTOR_SPAWN = 6,   /* make one, hidden */
	DUNLIN_EVENT_ACTOR_BIND = 7,    /* set it up for entity; name is that one's template */
	DUNLIN_EVENT_ACTOR_MOVE = 8,    /* give it the pose of entity */
	DUNLIN_EVENT_ACTOR_ENABLE = 9,  /* show it, in its light form if light is 1 */
	DUNLIN_EVENT_ACTOR_DISABLE = 10, /* hide it, and undo BIND; entity may be stale */
	DUNLIN_EVENT_ACTOR_RELEASE = 11, /* destroy it */
	/* These come before the CHANGED of a component that was given to dunlin_watch_items. Each has entity and index,
	 * and name is the path of the list, array or map. For a map, message has the item's key as "Key". */
	DUNLIN_EVENT_ITEM_ADDED = 12,
	DUNLIN_EVENT_ITEM_CHANGED = 13,
	DUNLIN_EVENT_ITEM_REMOVED = 14,
	DUNLIN_EVENT_ITEMS_UNTOLD = 15, /* entity; more items changed than can be told, so read the component name again */
	DUNLIN_EVENT_FORGIVEN = 16      /* name is a path that lenience let pass; message has the error as the string "Text" */
};

enum { DUNLIN_REASON_OUT_OF_VIEW = 1, DUNLIN_REASON_HIDDEN = 2, DUNLIN_REASON_DESTROYED = 3 };

typedef struct dunlin_event {
	uint32_t struct_size;
	int32_t kind;
	dunlin_entity entity;
	dunlin_message message;
	uint64_t command; /* the number that dunlin_send gave */
	dunlin_actor actor;
	uint32_t actor_kind;
	uint32_t light;
	int32_t reason;
	uint32_t id;      /* that of entity */
	double time;      /* server time: of a game event's tick, or else of this update */
	dunlin_pose pose; /* that of entity */
	char name[264];
	uint32_t index;   /* of an item, once the changes before this one have been made */
	uint32_t reserved;
} dunlin_event;

/* The next event of the last update, in order, or else DUNLIN_DONE. The next update drops any that are left. */
dunlin_result dunlin_next_event(dunlin_client client, dunlin_event *event);
/* Asks for events about the items of a component's lists, arrays and maps, from now on. Asking again does nothing. */
dunlin_result dunlin_watch_items(dunlin_client client, const char *component);
/* Sets same to 1 if an event's name means the type or the field that yours does, and else to 0. Unlike strcmp, it knows former names. */
dunlin_result dunlin_match_name(dunlin_client client, const char *name, const char *yours, uint32_t *same);

/* Entities ------------------------------------------------------------------------------------------ */

typedef struct dunlin_entity_info {
	uint32_t struct_size;
	uint32_t id;      /* by which the server and all clients know it; 0 once it only lingers */
	uint32_t placed;  /* 1 if it has a position; without one, its pose is the identity */
	uint32_t removed; /* 1 if it has left, and these are its last values */
	dunlin_pose pose;
	char template_name[264];
	dunlin_entity parent; /* the entity that it is drawn on, if it is a rider; its pose is in the world all the same */
} dunlin_entity_info;

enum { DUNLIN_SMOOTH_NONE = 0, DUNLIN_SMOOTH_DECAY = 1, DUNLIN_SMOOTH_BLEND = 2, DUNLIN_SMOOTH_BUFFER = 3 };

/* A style of docs/reference/smoothing.md. Without any, entities decay gently, with a time of 0.16 and a max_frame of 1.
 * Zero does not stand for those: with a mode or a time of 0, corrections snap. */
typedef struct dunlin_smoothing {
	uint32_t struct_size;
	int32_t mode;
	double time;
	double max_frame;
	double max_jump;
	double bank;
	double linger;
	int32_t gentle; /* 0 or 1 */
	uint32_t reserved;
} dunlin_smoothing;

dunlin_result dunlin_list_entities(dunlin_client client, dunlin_entity *entities, uint32_t capacity, uint32_t *count);
dunlin_result dunlin_find_entity(dunlin_client client, uint32_t id, dunlin_entity *entity);
dunlin_result dunlin_get_entity_info(dunlin_client client, dunlin_entity entity, dunlin_entity_info *info);
/* Writes one pose for each of count entities. */
dunlin_result dunlin_get_poses(dunlin_client client, const dunlin_entity *entities, uint32_t count, dunlin_pose *poses);
/* The template "" stands for all that have none of their own, here and in dunlin_set_look. */
dunlin_result dunlin_set_smoothing(dunlin_client client, const char *template_name, const dunlin_smoothing *smoothing);

/* Fields --------------------------------------------------------------------------------------------
 * A path names a field of a message, as "Stops[2].At.X", or a component and its field, as "Health.HP".
 *   number    any number, a bool or an enum's index; int and uint hold 64 bits exactly, and take no floats
 *   numbers   all those in a vector, rotation, struct, array or list, in order; no list within another value
 *   string    a string, or an enum's name
 *   bytes     an own encoding, where none stand for the zero value; or a string
 *   entity    a reference, which is 0 while the client does not hold that entity
 *   entities  a list or an array of references
 *   length    that of a list, an array or a map
 * In a map, "Stock{ore}" is the value of a key, and setting it adds the key. Within the braces, write \} and \\ for } and \.
 * "Stock[0].Key" and "Stock[0].Value" go through a map in order of key.
 *
 * The former names that the server knows work too. Of "Hull.Points|Health.HP", the first that the server has counts.
 * A lenient client reads zero for what the server lacks, leaves it out of commands, and clamps what does not fit.
 * Such a call gives DUNLIN_OK, and the first for each path a DUNLIN_EVENT_FORGIVEN in the next update.
 */

/* Sets has to 1 if the entity has a component, tag or shared value, and else to 0. */
dunlin_result dunlin_has(dunlin_client client, dunlin_entity entity, const char *component, uint32_t *has);
dunlin_result dunlin_get_number(dunlin_client client, dunlin_record from, const char *path, double *value);
dunlin_result dunlin_get_int(dunlin_client client, dunlin_record from, const char *path, int64_t *value);
dunlin_result dunlin_get_uint(dunlin_client client, dunlin_record from, const char *path, uint64_t *value);
dunlin_result dunlin_get_entity(dunlin_client client, dunlin_record from, const char *path, dunlin_entity *value);
dunlin_result dunlin_get_length(dunlin_client client, dunlin_record from, const char *path, uint32_t *length);
dunlin_result dunlin_get_numbers(dunlin_client client, dunlin_record from, const char *path, double *values, uint32_t capacity, uint32_t *count);
dunlin_result dunlin_get_entities(dunlin_client client, dunlin_record from, const char *path, dunlin_entity *values, uint32_t capacity, uint32_t *count);
dunlin_result dunlin_get_string(dunlin_client client, dunlin_record from, const char *path, char *text, uint32_t capacity, uint32_t *length);
dunlin_result dunlin_get_bytes(dunlin_client client, dunlin_record from, const char *path, void *bytes, uint32_t capacity, uint32_t *count);
/* Writes one number for each of count entities, with absent for those that lack it. */
dunlin_result dunlin_get_column(dunlin_client client, const dunlin_entity *entities, uint32_t count, const char *path, double absent, double *values);

/* Commands and inputs ------------------------------------------------------------------------------- */

/* Starts a command, or the schema's input, with its lists and maps empty. Each other field has its default,
 * or else the value nearest to zero. A lenient client may start one that the server lacks, which refuses such a command. */
dunlin_result dunlin_new_message(dunlin_client client, const char *type, dunlin_message *message);
dunlin_result dunlin_set_number(dunlin_client client, dunlin_message message, const char *path, double value);
dunlin_result dunlin_set_int(dunlin_client client, dunlin_message message, const char *path, int64_t value);
dunlin_result dunlin_set_uint(dunlin_client client, dunlin_message message, const char *path, uint64_t value);
dunlin_result dunlin_set_entity(dunlin_client client, dunlin_message message, const char *path, dunlin_entity value);
/* Cuts a list or a map, or gives a list items with their defaults. The next two set a list's length themselves. */
dunlin_result dunlin_set_length(dunlin_client client, dunlin_message message, const char *path, uint32_t length);
dunlin_result dunlin_set_numbers(dunlin_client client, dunlin_message message, const char *path, const double *values, uint32_t count);
dunlin_result dunlin_set_entities(dunlin_client client, dunlin_message message, const char *path, const dunlin_entity *values, uint32_t count);
dunlin_result dunlin_set_string(dunlin_client client, dunlin_message message, const char *path, const char *text);
dunlin_result dunlin_set_bytes(dunlin_client client, dunlin_message message, const char *path, const void *bytes, uint32_t count);
/* Queues a command as it is now, to reach the server once and in order. The number may be NULL. */
dunlin_result dunlin_send(dunlin_client client, dunlin_message command, uint64_t *number);
/* Says what the controls are, for each tick from now on. */
dunlin_result dunlin_set_input(dunlin_client client, dunlin_message input);
/* Has one tick take this input instead, as for a click. */
dunlin_result dunlin_send_input(dunlin_client client, dunlin_message input);

/* Drawing: docs/reference/representation.md says what these mean ---------------------------------------------- */

typedef struct dunlin_mesh_options {
	uint32_t struct_size;
	uint32_t skinned;    /* 1 has each instance's data begin with its clip, its phase and its speed */
	uint32_t floats;     /* then come so many, up to 8, of those of dunlin_set_instance_data */
	uint32_t loop_count;
	const double *loops; /* the length of each clip that repeats, by its number */
} dunlin_mesh_options;

typedef struct dunlin_band {
	double to;           /* the distance at which it ends; 0 leaves it out */
	double unseen;       /* where it ends out of view; 0 means the same */
	dunlin_mesh mesh;    /* to draw instances of */
	uint32_t max;        /* entities in it; 0 means no limit */
	uint32_t actor_kind; /* a number of your choice, to ask for actors by; 0 means none */
	uint32_t light;      /* 1 for their light form */
	uint32_t reserved;
} dunlin_band;

typedef struct dunlin_look {
	uint32_t struct_size;
	uint32_t stationary; /* 1 passes over them while they and the viewers rest; it cannot change */
	dunlin_band high;
	dunlin_band medium;
	dunlin_band low;
	dunlin_band off;     /* it has no end */
	double radius;       /* of a sphere that holds the model */
	double hysteresis;   /* 0 means 0.1, and less none */
	double hold;         /* 0 means 1, and less none */
	uint32_t distance_only; /* 1 counts all as in view */
	uint32_t reserved;
} dunlin_look;

typedef struct dunlin_viewer {
	uint32_t struct_size;
	uint32_t reserved;
	dunlin_vec3 position;
	dunlin_vec3 forward; /* zero sees all round */
	dunlin_vec3 up;      /* zero means upright */
	double fov;          /* from the bottom of the picture to its top; 0 means a right angle */
	double height;       /* in place of fov, that of an orthographic picture */
	double aspect;       /* width over height; 0 means 16/9 */
} dunlin_viewer;

/* You set all up to data_capacity. Leave NULL those of the four buffers that you do not want. */
typedef struct dunlin_instances {
	uint32_t struct_size;
	int32_t space;           /* of the matrices */
	float *current;          /* 16 for each: where its X, Y and Z point, then its position, each in 4 */
	float *previous;         /* the same for the update before */
	dunlin_entity *entities; /* 1 for each */
	float *data;             /* stride for each */
	uint32_t capacity;       /* in instances */
	uint32_t data_capacity;  /* in floats */
	uint32_t count;
	uint32_t stride;
	uint32_t unchanged;      /* so many at the front are as in the update before */
	uint32_t reserved;
} dunlin_instances;

/* Makes a name for something that you draw instances of. The options may be NULL. */
dunlin_result dunlin_new_mesh(dunlin_client client, const dunlin_mesh_options *options, dunlin_mesh *mesh);
/* Says how a template is drawn. Its first look must come before its first entity; later ones at any time. */
dunlin_result dunlin_set_look(dunlin_client client, const char *template_name, const dunlin_look *look);
/* Sets the cameras that the next update draws for. With none, every entity is in the band off. */
dunlin_result dunlin_set_viewers(dunlin_client client, const dunlin_viewer *viewers, uint32_t count);
/* Sets the point that the matrices are relative to, from the next update on. */
dunlin_result dunlin_set_origin(dunlin_client client, const dunlin_vec3 *origin);
/* Gives an entity up to 8 floats for its instances to carry, such as a tint, from the next update on. */
dunlin_result dunlin_set_instance_data(dunlin_client client, dunlin_entity entity, const float *data, uint32_t count);
/* An actor is ready unless you say otherwise. While it is not, it gets no ENABLE, and an instance stands in. */
dunlin_result dunlin_set_actor_ready(dunlin_client client, dunlin_actor actor, uint32_t ready);
dunlin_result dunlin_get_instances(dunlin_client client, dunlin_mesh mesh, dunlin_instances *instances);

/* Other engines' spaces. These convert in place, either way, and need no client -------------------- */

enum {
	DUNLIN_SPACE_DUNLIN = 0, /* metres;      forward +X, right -Y, up +Z */
	DUNLIN_SPACE_UNREAL = 1, /* centimetres; forward +X, right +Y, up +Z */
	DUNLIN_SPACE_UNITY = 2,  /* metres;      forward +Z, right +X, up +Y */
	DUNLIN_SPACE_GODOT = 3   /* metres;      forward -Z, right +X, up +Y */
};

/* For positions and velocities. */
dunlin_result dunlin_convert_points(int32_t from, int32_t to, dunlin_vec3 *points, uint32_t count);
dunlin_result dunlin_convert_poses(int32_t from, int32_t to, dunlin_pose *poses, uint32_t count);
/* For count matrices of 16 floats, as in dunlin_instances. */
dunlin_result dunlin_convert_matrices(int32_t from, int32_t to, float *matrices, uint32_t count);
dunlin_result dunlin_convert_viewer(int32_t from, int32_t to, dunlin_viewer *viewer);
dunlin_result dunlin_convert_camera(int32_t from, int32_t to, dunlin_camera *camera);

#ifdef __cplusplus
}
#endif

#endif
