/* Orrery's client library for C, and for any language that can call C. Link liborrery.
 *
 * - A function that returns int32_t gives 0 or more, or one of the errors below. A function that
 *   returns anything else gives 0 or NULL if its client or its struct is NULL.
 * - There are no callbacks and no threads. Use each client from one thread at a time.
 * - Text is UTF-8, and is copied on its way in. For text, NULL means the same as "".
 * - The structs here will not change. Whatever may grow is opaque, and grows by functions.
 */
#ifndef ORRERY_CLIENT_H
#define ORRERY_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ORRERY_NOTHROW noexcept
extern "C" {
#else
/** Marks a function that never throws. It is `noexcept` in C++, and nothing in C. */
#define ORRERY_NOTHROW
#endif

/** A connection to a server, from #orrery_connect until #orrery_close. */
typedef struct OrreryClient OrreryClient;
/** The settings for #orrery_connect. By default, a client is a spectator of the whole of the
 * server's first world. */
typedef struct OrreryOptions OrreryOptions;
/** A command, an input, a join payload or an event. Fields are named as in "points[1].x", and those
 * that are not set have the server's defaults. */
typedef struct OrreryStruct OrreryStruct;

/** The errors that a function can return. #orrery_error gives the message. */
enum {
  ORRERY_INVALID_ARGUMENT = -1, /**< An argument or an option is not valid. */
  ORRERY_DISCONNECTED = -2,     /**< Connecting failed, or the connection has ended for good. */
  ORRERY_FAILED = -3            /**< Any other failure, such as running out of memory. */
};

/** Returns the message of the last error on this thread, or "" if there has been none. */
const char* orrery_error(void) ORRERY_NOTHROW;

/* Values */

/** The kinds of an OrreryValue. */
enum {
  ORRERY_BOOL,     /**< A truth value: `integer` is 0 or 1. */
  ORRERY_SIGNED,   /**< A signed integer, in `integer`. */
  ORRERY_UNSIGNED, /**< An unsigned integer or an entity's id: cast `integer` to uint64_t. */
  ORRERY_NUMBER,   /**< A floating-point number, in `number`. */
  ORRERY_TEXT      /**< A string, or an enum's name. A component's enum also sets `integer`. */
};

/** The value of one field. */
typedef struct OrreryValue {
  int32_t kind;     /**< Which member holds the value, such as #ORRERY_NUMBER. */
  int64_t integer;  /**< The value of a bool or an integer. */
  double number;    /**< The value of any kind except a string. */
  const char* text; /**< The text, never NULL. It is valid until this thread gets its next value. */
} OrreryValue;

/* Commands, inputs, join payloads and events */

/** Makes an empty struct with the name that the server knows it by. Free it with
 * #orrery_struct_free. */
int32_t orrery_struct_new(const char* name, OrreryStruct** made) ORRERY_NOTHROW;
/** Frees a struct that #orrery_struct_new made. NULL is allowed. */
void orrery_struct_free(OrreryStruct* value) ORRERY_NOTHROW;
/** Sets a field to a value of any kind, in place of any value that it had. */
int32_t orrery_struct_set(OrreryStruct* value, const char* field,
                          const OrreryValue* to) ORRERY_NOTHROW;
/** Sets a numeric field. For an entity's id, use #orrery_struct_set: a double cannot hold every
 * id. */
int32_t orrery_struct_set_number(OrreryStruct* value, const char* field, double to) ORRERY_NOTHROW;
/** Sets a text field, or an enum field by its value's name. */
int32_t orrery_struct_set_text(OrreryStruct* value, const char* field,
                               const char* to) ORRERY_NOTHROW;
/** Copies bytes into a command, for its handler's Data parameter. */
int32_t orrery_struct_set_data(OrreryStruct* value, const void* data, size_t size) ORRERY_NOTHROW;
/** Returns the struct's name, which is valid as long as the struct. */
const char* orrery_struct_name(const OrreryStruct* value) ORRERY_NOTHROW;
/** Returns the name of the field at `index` among those that are set, or NULL past the last. */
const char* orrery_struct_field(const OrreryStruct* value, int32_t index) ORRERY_NOTHROW;
/** Reads a field into `got`. Returns 1, or 0 if the struct has no such field. */
int32_t orrery_struct_get(const OrreryStruct* value, const char* field,
                          OrreryValue* got) ORRERY_NOTHROW;

/* Options */

/** A rectangle on the ground that a client asks to see. A client has at most 8 views. */
typedef struct OrreryView {
  double x,               /**< The x of the centre, in metres. */
      z,                  /**< The z of the centre, in metres. */
      width,              /**< The size along x, in metres. It may be INFINITY. */
      depth;              /**< The size along z, in metres. It may be INFINITY. */
  uint64_t follow;        /**< An entity that the centre keeps to, or 0. */
  const char* components; /**< The components to get, with spaces between. None means all. */
  int32_t tier;           /**< 0 for every snapshot; 1, 2 or 3 for every 2nd, 4th or 8th. */
} OrreryView;

/** The kinds of OrreryNotice, as bits for #orrery_options_set_notices. */
enum {
  ORRERY_ENTERED = 1,   /**< An entity has come into view. */
  ORRERY_CHANGED = 2,   /**< A component was added, removed, switched or given another value. */
  ORRERY_LEFT = 4,      /**< An entity is now out of view or hidden. */
  ORRERY_DESTROYED = 8, /**< An entity was destroyed. */
  ORRERY_ANSWER = 16,   /**< The server has answered a command. */
  ORRERY_EVENT = 32     /**< An event has arrived. */
};

/** Makes options with the defaults. Free them with #orrery_options_free. */
int32_t orrery_options_new(OrreryOptions** made) ORRERY_NOTHROW;
/** Frees options, which is safe once #orrery_connect has returned. NULL is allowed. */
void orrery_options_free(OrreryOptions* options) ORRERY_NOTHROW;
/** Sets the client's name for the server's log. */
int32_t orrery_options_set_name(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
/** Sets the join token, for a server that wants one. */
int32_t orrery_options_set_token(OrreryOptions* options, const char* token) ORRERY_NOTHROW;
/** Chooses a world by name. The default is the server's first world. */
int32_t orrery_options_set_world(OrreryOptions* options, const char* world) ORRERY_NOTHROW;
/** Turns TLS on. The server's certificate is checked against a PEM file of authorities, or with
 * NULL against the system's. */
int32_t orrery_options_set_tls(OrreryOptions* options, const char* authorities_file) ORRERY_NOTHROW;
/** Sets up to 8 views, in place of the default view of the whole world. */
int32_t orrery_options_set_views(OrreryOptions* options, const OrreryView* views,
                                 size_t count) ORRERY_NOTHROW;
/** Makes the client join as a player. The payload's name does not matter, and NULL gives its
 * defaults. */
int32_t orrery_options_set_player(OrreryOptions* options,
                                  const OrreryStruct* payload) ORRERY_NOTHROW;
/** Makes the client take back a player, by the token that #orrery_resume_token last gave. */
int32_t orrery_options_set_resume(OrreryOptions* options, const char* token) ORRERY_NOTHROW;
/** Makes the client the service of this name, which needs a token. */
int32_t orrery_options_set_service(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
/** Sets how long the client tries to reconnect. The default is the server's grace period, or no
 * time for a spectator, but at least a minute if the server is reloading. */
int32_t orrery_options_set_retry_ms(OrreryOptions* options, uint32_t milliseconds) ORRERY_NOTHROW;
/** Sets about the most memory that a server can make the client allocate: 2 GiB by default. */
int32_t orrery_options_set_max_memory(OrreryOptions* options, size_t bytes) ORRERY_NOTHROW;
/** Chooses the kinds of notice to keep for #orrery_next_notice: none by default. */
int32_t orrery_options_set_notices(OrreryOptions* options, uint32_t kinds) ORRERY_NOTHROW;
/** With 1, the client keeps the history that #orrery_poses needs. */
int32_t orrery_options_set_interpolation(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
/** Sets for how many ticks past the last snapshot #orrery_poses keeps an entity moving: 0 by
 * default, and at most 1000. */
int32_t orrery_options_set_extrapolation(OrreryOptions* options, double ticks) ORRERY_NOTHROW;

/* The connection */

/** Connects to HOST:PORT, and waits to be welcomed and admitted. `options` may be NULL. On failure,
 * `*made` is NULL. */
int32_t orrery_connect(const char* address, const OrreryOptions* options,
                       OrreryClient** made) ORRERY_NOTHROW;
/** Hangs up, and frees the client. A player that has not left stays for the grace period. */
void orrery_close(OrreryClient* client) ORRERY_NOTHROW;
/** Sends and receives, and waits up to `timeout_ms` for a snapshot. Returns 1 if one came. Call it
 * at least every few seconds. It fails while over 1,000,000 notices have not been taken. */
int32_t orrery_poll(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;
/** Replaces all of the client's views with up to 8 others. */
int32_t orrery_set_views(OrreryClient* client, const OrreryView* views,
                         size_t count) ORRERY_NOTHROW;
/** Returns 1 while the client is connected, and 0 while it is trying to reconnect. */
int32_t orrery_connected(const OrreryClient* client) ORRERY_NOTHROW;
/** Replaces the join token for later connections. Renew the token before it expires. */
int32_t orrery_set_token(OrreryClient* client, const char* token) ORRERY_NOTHROW;
/** Returns 1 if the client has everything in its latest views, all at one tick. */
int32_t orrery_in_step(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the tick of the last snapshot. */
uint64_t orrery_tick(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns an estimate of the tick that the server is at now, with a fraction. */
double orrery_server_tick(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the tick to draw now, which is as far behind as latency, jitter and the fastest view
 * need. Call it once a frame, after #orrery_poll. */
double orrery_render_tick(OrreryClient* client) ORRERY_NOTHROW;
/** Returns 1 if the world is paused. The client's clocks then stand still. */
int32_t orrery_paused(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the world's ticks per second. */
int32_t orrery_tick_rate(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns how many ticks pass between two snapshots. */
int32_t orrery_ticks_per_snapshot(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns how often a stream differed from the server's, and was fetched again. */
uint64_t orrery_desyncs(const OrreryClient* client) ORRERY_NOTHROW;

/** The outcomes of a command, in OrreryNotice::detail. */
enum {
  ORRERY_ACCEPTED, /**< The handler accepted the command. */
  ORRERY_REJECTED, /**< The command was refused, and the notice has the reason. */
  ORRERY_DUPLICATE /**< The command was handled so long ago that its answer is forgotten. */
};

/** Something that the client was told. Its pointers are valid until the next notice is taken. */
typedef struct OrreryNotice {
  uint32_t kind;      /**< What happened, such as #ORRERY_ENTERED. */
  int32_t detail;     /**< The component that changed, or an answer's outcome. */
  uint64_t entity;    /**< The entity concerned. For an answer, what the command made, or 0. */
  uint64_t tick;      /**< The tick of an answer or an event. */
  uint64_t sequence;  /**< The answered command's number, or 0 for a complaint about an input. */
  const char* reason; /**< Why the command was rejected. It is never NULL. */
  const OrreryStruct* event; /**< The event, or NULL for the other kinds. */
} OrreryNotice;

/** Takes the oldest notice. Returns 1, or 0 if there is none. */
int32_t orrery_next_notice(OrreryClient* client, OrreryNotice* notice) ORRERY_NOTHROW;

/* Public assets */

/** A file that the scene marks as public. Its texts are valid until the next call that sends or
 * receives. */
typedef struct OrreryAsset {
  const char* name;      /**< The asset's name in the scene. */
  const char* sha256;    /**< The file's hash, as 64 hexadecimal digits. */
  const char* sub_scene; /**< Its sub-scene if several files have this name, or else "". */
  uint64_t size;         /**< The file's length, in bytes. */
} OrreryAsset;

/** Describes the world's public asset at `index`. Returns 1, or 0 past the last. */
int32_t orrery_asset(const OrreryClient* client, int32_t index, OrreryAsset* got) ORRERY_NOTHROW;
/** Polls until the asset has arrived, checks its hash, and copies it to `bytes`. Returns 1, or 0 if
 * the time runs out. Each later poll then goes on fetching: call this again, if need be with a
 * timeout of 0. It fails if `capacity` is less than the asset's size. */
int32_t orrery_fetch_asset(OrreryClient* client, const char* sha256, uint32_t timeout_ms,
                           void* bytes, size_t capacity) ORRERY_NOTHROW;

/* Playing, or being a service */

/** Returns the id of the player's or the service's entity, or 0 for a spectator. */
uint64_t orrery_self(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the secret for #orrery_options_set_resume. It is valid until the next call that sends or
 * receives. */
const char* orrery_resume_token(const OrreryClient* client) ORRERY_NOTHROW;
/** Sends a command, which the server applies once, whatever happens to the connection. Its number
 * is written to `sequence`, unless that is NULL. */
int32_t orrery_send(OrreryClient* client, const OrreryStruct* command,
                    uint64_t* sequence) ORRERY_NOTHROW;
/** Sends a command with a sequence number of your own, which must be above #orrery_last_command. */
int32_t orrery_send_numbered(OrreryClient* client, const OrreryStruct* command,
                             uint64_t sequence) ORRERY_NOTHROW;
/** Returns the number up to which every command is answered and will outlast a crash of the server.
 * It stays 0 with a server that keeps no journal. */
uint64_t orrery_durable_command(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the highest sequence number in use. A service that restarts goes on from here. */
uint64_t orrery_last_command(const OrreryClient* client) ORRERY_NOTHROW;
/** Polls until every command has its answer. Returns 1, or 0 if the time runs out. */
int32_t orrery_flush(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;
/** Sends the player's input for the coming tick. Send at least ten a second, or the server returns
 * the input to its defaults. */
int32_t orrery_send_input(OrreryClient* client, const OrreryStruct* const* inputs,
                          size_t count) ORRERY_NOTHROW;
/** Sends these inputs for each tick that has become due, and returns for how many ticks. Call it
 * once a frame in place of #orrery_send_input, and the server has one input for every tick at any
 * frame rate. `seen` points to the tick that is on the screen, or is NULL for the last
 * #orrery_render_tick. */
int32_t orrery_pace_input(OrreryClient* client, const OrreryStruct* const* inputs, size_t count,
                          const double* seen) ORRERY_NOTHROW;
/** Returns where the input clock stood at the last #orrery_pace_input. The newest input is for this
 * tick, rounded up. */
double orrery_input_time(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the tick of the last input that the client's copy of the player includes. */
uint64_t orrery_confirmed_input_tick(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns for how many ticks there is input that the client's copy of the player does not include
 * yet. It writes up to `capacity` of those ticks, oldest first. */
int32_t orrery_unconfirmed_inputs(const OrreryClient* client, uint64_t* ticks,
                                  size_t capacity) ORRERY_NOTHROW;
/** Returns one struct that was sent for a tick of #orrery_unconfirmed_inputs, or NULL past the
 * last. `index` chooses the tick, and `which` the struct. The result is valid until the next call
 * of this function. */
const OrreryStruct* orrery_unconfirmed_input(OrreryClient* client, int32_t index,
                                             int32_t which) ORRERY_NOTHROW;
/** Removes the player from the world at once, and ends the connection. It waits for that, but gives
 * up on a server that answers nothing for a second. */
int32_t orrery_leave(OrreryClient* client) ORRERY_NOTHROW;
/** Leaves as #orrery_leave does, but waits up to `timeout_ms`. Returns 1 if the server has
 * confirmed it. After 0, it may be called again. */
int32_t orrery_leave_within(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;

/* Matches. A client follows by itself when a server sends it to another world. */

/** Makes the client ask a queue for a match, as a player. #orrery_connect then returns as soon as
 * the client is waiting: poll until #orrery_connected. If a world is set too, it asks for a seat in
 * that match. */
int32_t orrery_options_set_queue(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
/** Puts the client in a party. Clients that give the same key are placed together, once `size` of
 * them are waiting. */
int32_t orrery_options_set_party(OrreryOptions* options, const char* key,
                                 uint16_t size) ORRERY_NOTHROW;
/** With 1, the client starts a private match, which others can join only with its #orrery_code. */
int32_t orrery_options_set_private(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
/** Sets the code of someone else's private match, to join that match. */
int32_t orrery_options_set_code(OrreryOptions* options, const char* code) ORRERY_NOTHROW;
/** Sets the ticket for a seat that a backend has reserved in the options' world. */
int32_t orrery_options_set_ticket(OrreryOptions* options, const char* ticket) ORRERY_NOTHROW;

/** How near a queue is to starting the client's match. */
typedef struct OrreryWaiting {
  uint32_t waiting; /**< How many players are waiting for the same match. */
  uint32_t needed;  /**< How many players it takes to start one. */
} OrreryWaiting;

/** Returns 1 and fills `got` while the client is in a queue, and otherwise returns 0. */
int32_t orrery_waiting(const OrreryClient* client, OrreryWaiting* got) ORRERY_NOTHROW;
/** Returns the code of the client's private match, or "". It is valid until the next call that
 * sends or receives. */
const char* orrery_code(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns the name of the world that the client is in or on its way to, or "" for a server's
 * first. It is valid until the next call that sends or receives. */
const char* orrery_world(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns how often the client has gone from one world to another. Each time, #orrery_self is a
 * new id. */
uint64_t orrery_moves(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns why the client's match ended, or NULL. Ask after #ORRERY_DISCONNECTED: with a reason,
 * nothing went wrong. It is valid until the next call that sends or receives. */
const char* orrery_finished(const OrreryClient* client) ORRERY_NOTHROW;

/* Reading the world */

/** Special numbers of components and fields. The ordinary numbers start at 0. They and their names
 * stay the same until the client is closed, even if the server comes back with other components. */
enum {
  /** A component or a field that the server lacks, which no entity has. */
  ORRERY_NONE = 0x7fffffff,
  ORRERY_ANY = 0x7ffffffe /**< Stands for the entity itself, whatever components it has. */
};

/** Returns a component's number, or #ORRERY_NONE if the server lacks it. */
int32_t orrery_find_component(const OrreryClient* client, const char* name) ORRERY_NOTHROW;
/** Returns a field's number within its component, or #ORRERY_NONE if the server lacks it. */
int32_t orrery_find_field(const OrreryClient* client, int32_t component,
                          const char* name) ORRERY_NOTHROW;
/** Returns the name of the component with this number, or NULL past the last. */
const char* orrery_component_name(const OrreryClient* client, int32_t component) ORRERY_NOTHROW;
/** Returns a field's name, or NULL past the last. A string takes several fields of one name: read
 * the first. */
const char* orrery_field_name(const OrreryClient* client, int32_t component,
                              int32_t field) ORRERY_NOTHROW;

/** Returns how many entities have the component, or with #ORRERY_ANY, how many there are. It writes
 * up to `capacity` of their ids, in no particular order. */
int32_t orrery_entities(const OrreryClient* client, int32_t component, uint64_t* ids,
                        size_t capacity) ORRERY_NOTHROW;

/** The results of #orrery_has. */
enum {
  ORRERY_ABSENT, /**< The entity is not in view, or lacks the component. */
  ORRERY_ON,     /**< The entity has the component, switched on. */
  ORRERY_OFF     /**< The entity has the component, switched off. */
};

/** Returns #ORRERY_ABSENT, #ORRERY_ON or #ORRERY_OFF for an entity's component. With #ORRERY_ANY,
 * it tells whether the entity is there. */
int32_t orrery_has(const OrreryClient* client, uint64_t entity, int32_t component) ORRERY_NOTHROW;
/** Returns a buffer's length. For another component, it returns 1 if the entity has it, or else
 * 0. */
int32_t orrery_elements(const OrreryClient* client, uint64_t entity,
                        int32_t component) ORRERY_NOTHROW;
/** Reads a field into `got`. Returns 1, or 0 if the value is not there. `element` is 0 unless the
 * component is a buffer. */
int32_t orrery_get(const OrreryClient* client, uint64_t entity, int32_t component, int32_t field,
                   int32_t element, OrreryValue* got) ORRERY_NOTHROW;

/** Where to draw an entity, in the frame of its parent if it has one. */
typedef struct OrreryPose {
  uint64_t entity;    /**< The entity's id. */
  uint64_t parent;    /**< The parent's id, or 0. */
  double position[3]; /**< The x, y and z, in metres. */
  double rotation[4]; /**< A quaternion's x, y, z and w. */
  int32_t teleported; /**< 1 if the entity jumped here, and did not pass the places between. */
} OrreryPose;

/** Gives the poses of the entities that have a Position, interpolated between snapshots. It returns
 * how many there are, and writes up to `capacity`. Take `tick` from #orrery_render_tick. It needs
 * #orrery_options_set_interpolation. */
int32_t orrery_poses(const OrreryClient* client, double tick, OrreryPose* poses,
                     size_t capacity) ORRERY_NOTHROW;

/* Datagrams */

/** With 1, the client asks for UDP beside TCP, so that a lost packet holds up no input, no
 * predicted state and no pose of a nearby mover. If the server runs without `--udp`, TCP carries
 * everything. Without TLS, the datagrams' key travels in the clear. */
int32_t orrery_options_set_udp(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
/** Returns 1 while datagrams are arriving, and 0 while TCP carries everything by itself. */
int32_t orrery_uses_udp(const OrreryClient* client) ORRERY_NOTHROW;
/** Returns how many datagrams have arrived in order. */
uint64_t orrery_datagrams(const OrreryClient* client) ORRERY_NOTHROW;

/* Prediction */

/** Turns prediction on, with the path of a library that `orrery_add_predictor` has made. Each input
 * is then run as it is sent, and its events become notices. The library is code, and runs in this
 * process. #orrery_connect refuses one whose version is not the server's. */
int32_t orrery_options_set_predictor(OrreryOptions* options, const char* file) ORRERY_NOTHROW;

/** A predicted entity, as it is to be drawn. Do not also draw the replica's copy of it. */
typedef struct OrreryPredicted {
  uint64_t key;      /**< Names the entity for life, even before the server has made it. */
  uint64_t entity;   /**< The server's id, or 0 until the server has made the entity too. */
  float position[3]; /**< The predicted x, y and z, in metres. */
  float rotation[4]; /**< The predicted quaternion's x, y, z and w. */
  float confirmed_position[3]; /**< The position that the server last sent. */
  float confirmed_rotation[4]; /**< The rotation that the server last sent. */
  int32_t visible; /**< 0 if it is gone or not yet there, though the replica may show it. */
} OrreryPredicted;

/** Returns how many entities are predicted, and writes up to `capacity` of them, with corrections
 * smoothed. Call it once a frame, after sending input. */
int32_t orrery_predicted(OrreryClient* client, OrreryPredicted* entities,
                         size_t capacity) ORRERY_NOTHROW;
/** Reads a number of a predicted component into `got`. Returns 1, or 0 if it is not there. An
 * entity's id also works as a key. With no field, it only looks for the component. */
int32_t orrery_predicted_number(OrreryClient* client, uint64_t key, const char* component,
                                const char* field, double* got) ORRERY_NOTHROW;

/** How prediction is going. */
typedef struct OrreryPrediction {
  uint64_t tick;            /**< The newest tick that is predicted, or 0 while nothing is. */
  uint64_t confirmed_tick;  /**< The tick of the server's newest state. */
  uint64_t confirmed_input; /**< The tick of the last input that this state includes. */
  uint64_t checked;         /**< How many of the server's states were compared with a prediction. */
  uint64_t corrected;       /**< How many of the compared states differed. */
  uint64_t repeated;        /**< How many ticks were run again. */
  const char* problem;      /**< Why prediction has stopped, or "". */
} OrreryPrediction;

/** Fills `got` with the predictor's status. Its `problem` is valid until the next call of this
 * function. */
int32_t orrery_prediction(OrreryClient* client, OrreryPrediction* got) ORRERY_NOTHROW;

#ifdef __cplusplus
}
#endif

#endif
