/* Orrery's client library for C, and for any language that can call C. Link liborrery.
 *
 * - A function that returns int32_t gives 0 or more, or one of the errors below.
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
#define ORRERY_NOTHROW
#endif

typedef struct OrreryClient OrreryClient;
typedef struct OrreryOptions OrreryOptions;
typedef struct OrreryStruct OrreryStruct;

enum { ORRERY_INVALID_ARGUMENT = -1, ORRERY_DISCONNECTED = -2, ORRERY_FAILED = -3 };

/* Says what the last error on this thread was. */
const char* orrery_error(void) ORRERY_NOTHROW;

/* Values */

enum {
  ORRERY_BOOL,
  ORRERY_SIGNED,
  ORRERY_UNSIGNED, /* also an entity's id: cast `integer` to uint64_t */
  ORRERY_NUMBER,
  ORRERY_TEXT /* also an enum's name; in a component, `integer` is then its number */
};

typedef struct OrreryValue {
  int32_t kind;
  int64_t integer;  /* for the first three kinds */
  double number;    /* for the first four */
  const char* text; /* never NULL; valid until this thread gets its next value */
} OrreryValue;

/* A command, an input, a join payload or an event. Fields are named as in "points[1].x", and those
 * that are not set have the server's defaults. */

int32_t orrery_struct_new(const char* name, OrreryStruct** made) ORRERY_NOTHROW;
void orrery_struct_free(OrreryStruct* value) ORRERY_NOTHROW;
int32_t orrery_struct_set(OrreryStruct* value, const char* field,
                          const OrreryValue* to) ORRERY_NOTHROW;
int32_t orrery_struct_set_number(OrreryStruct* value, const char* field, double to) ORRERY_NOTHROW;
int32_t orrery_struct_set_text(OrreryStruct* value, const char* field,
                               const char* to) ORRERY_NOTHROW;
int32_t orrery_struct_set_data(OrreryStruct* value, const void* data, size_t size) ORRERY_NOTHROW;
const char* orrery_struct_name(const OrreryStruct* value) ORRERY_NOTHROW;
/* NULL past the last. */
const char* orrery_struct_field(const OrreryStruct* value, int32_t index) ORRERY_NOTHROW;
/* 1, or 0 if it has no such field. */
int32_t orrery_struct_get(const OrreryStruct* value, const char* field,
                          OrreryValue* got) ORRERY_NOTHROW;

/* Options. By default a client is a spectator of the whole of the server's first world. */

typedef struct OrreryView {
  double x, z, width, depth; /* metres; a side may be INFINITY */
  uint64_t follow;           /* an entity that the centre keeps to, or 0 */
  const char* components;    /* names with spaces between; none means all */
  int32_t tier;              /* 0 to 3 */
} OrreryView;

/* Kinds of notice, as bits. */
enum {
  ORRERY_ENTERED = 1,
  ORRERY_CHANGED = 2,
  ORRERY_LEFT = 4,
  ORRERY_DESTROYED = 8,
  ORRERY_ANSWER = 16,
  ORRERY_EVENT = 32
};

int32_t orrery_options_new(OrreryOptions** made) ORRERY_NOTHROW;
void orrery_options_free(OrreryOptions* options) ORRERY_NOTHROW;
/* For the server's log. */
int32_t orrery_options_set_name(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
int32_t orrery_options_set_token(OrreryOptions* options, const char* token) ORRERY_NOTHROW;
int32_t orrery_options_set_world(OrreryOptions* options, const char* world) ORRERY_NOTHROW;
/* Uses TLS, and checks the certificate against a PEM file of authorities, or NULL for the system's.
 */
int32_t orrery_options_set_tls(OrreryOptions* options, const char* authorities_file) ORRERY_NOTHROW;
int32_t orrery_options_set_views(OrreryOptions* options, const OrreryView* views,
                                 size_t count) ORRERY_NOTHROW;
/* Joins as a player. The payload's name does not matter, and NULL gives its defaults. */
int32_t orrery_options_set_player(OrreryOptions* options,
                                  const OrreryStruct* payload) ORRERY_NOTHROW;
/* Takes back a player, by what orrery_resume_token last gave. */
int32_t orrery_options_set_resume(OrreryOptions* options, const char* token) ORRERY_NOTHROW;
int32_t orrery_options_set_service(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
/* How long to try to connect again. By default: the grace period, but not at all as a spectator,
 * and at least a minute for a server that is reloading. */
int32_t orrery_options_set_retry_ms(OrreryOptions* options, uint32_t milliseconds) ORRERY_NOTHROW;
/* About the most that a server can make the client allocate: 2 GiB by default. */
int32_t orrery_options_set_max_memory(OrreryOptions* options, size_t bytes) ORRERY_NOTHROW;
/* The kinds to keep for orrery_next_notice: none by default. */
int32_t orrery_options_set_notices(OrreryOptions* options, uint32_t kinds) ORRERY_NOTHROW;
/* 1 keeps the history that orrery_poses needs. */
int32_t orrery_options_set_interpolation(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
/* For how many ticks past the last snapshot orrery_poses keeps an entity moving: 0 by default, and
 * at most 1000. */
int32_t orrery_options_set_extrapolation(OrreryOptions* options, double ticks) ORRERY_NOTHROW;

/* The connection. Those that do not return int32_t give 0 or NULL if `client` is NULL. */

/* Takes HOST:PORT, and waits to be welcomed and admitted. `options` may be NULL. */
int32_t orrery_connect(const char* address, const OrreryOptions* options,
                       OrreryClient** made) ORRERY_NOTHROW;
/* Hangs up, and frees it. A player that has not left stays for the grace period. */
void orrery_close(OrreryClient* client) ORRERY_NOTHROW;
/* Sends and receives, and waits up to this long for a snapshot: 1 if one came. Call it at least
 * every few seconds. It refuses while over 1,000,000 notices have not been taken. */
int32_t orrery_poll(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;
int32_t orrery_set_views(OrreryClient* client, const OrreryView* views,
                         size_t count) ORRERY_NOTHROW;
/* 0 while it is trying to connect again. */
int32_t orrery_connected(const OrreryClient* client) ORRERY_NOTHROW;
/* Replaces the join token for the connections to come. Renew it before it expires. */
int32_t orrery_set_token(OrreryClient* client, const char* token) ORRERY_NOTHROW;
/* 1 if it has everything in its latest views, all at one tick. */
int32_t orrery_in_step(const OrreryClient* client) ORRERY_NOTHROW;
/* That of the last snapshot. */
uint64_t orrery_tick(const OrreryClient* client) ORRERY_NOTHROW;
/* Where the server is now, as far as the client can tell. */
double orrery_server_tick(const OrreryClient* client) ORRERY_NOTHROW;
/* The tick to draw now, as far behind as latency, jitter and the fastest view need. Call it once a
 * frame, after orrery_poll. */
double orrery_render_tick(OrreryClient* client) ORRERY_NOTHROW;
/* 1 if the world is paused. The clocks here then stand still. */
int32_t orrery_paused(const OrreryClient* client) ORRERY_NOTHROW;
int32_t orrery_tick_rate(const OrreryClient* client) ORRERY_NOTHROW;
int32_t orrery_ticks_per_snapshot(const OrreryClient* client) ORRERY_NOTHROW;
/* How often a stream went wrong, and was fetched again. */
uint64_t orrery_desyncs(const OrreryClient* client) ORRERY_NOTHROW;

enum { ORRERY_ACCEPTED, ORRERY_REJECTED, ORRERY_DUPLICATE };

/* Its pointers are valid until the next notice is taken. */
typedef struct OrreryNotice {
  uint32_t kind;
  int32_t detail;     /* the component that changed, or an answer's outcome */
  uint64_t entity;    /* for an answer, what the command made, or 0 */
  uint64_t tick;      /* of an answer or an event */
  uint64_t sequence;  /* of the command that is answered; 0 for a complaint about an input */
  const char* reason; /* why it was rejected; never NULL */
  const OrreryStruct* event;
} OrreryNotice;

/* 1 with the oldest notice, or 0 if there is none. */
int32_t orrery_next_notice(OrreryClient* client, OrreryNotice* notice) ORRERY_NOTHROW;

/* Public assets */

/* Its text is valid until the next call that sends or receives. */
typedef struct OrreryAsset {
  const char* name;
  const char* sha256;    /* 64 hexadecimal digits */
  const char* sub_scene; /* "" unless the world has several files of this name */
  uint64_t size;
} OrreryAsset;

/* 1 with the world's public asset of this number, or 0 past the last. */
int32_t orrery_asset(const OrreryClient* client, int32_t index, OrreryAsset* got) ORRERY_NOTHROW;
/* Polls until it has the asset, checks its hash, and writes its `size` bytes: 1, or 0 if the time
 * runs out. It then goes on fetching in each poll: call this again, if need be with no timeout. */
int32_t orrery_fetch_asset(OrreryClient* client, const char* sha256, uint32_t timeout_ms,
                           void* bytes, size_t capacity) ORRERY_NOTHROW;

/* Playing, or being a service */

/* The player's entity or the service's. */
uint64_t orrery_self(const OrreryClient* client) ORRERY_NOTHROW;
/* A secret, valid until the next call that sends or receives. */
const char* orrery_resume_token(const OrreryClient* client) ORRERY_NOTHROW;
/* It is applied once, whatever happens to the connection. `sequence` may be NULL. */
int32_t orrery_send(OrreryClient* client, const OrreryStruct* command,
                    uint64_t* sequence) ORRERY_NOTHROW;
/* The same with a number of your own, which must be above orrery_last_command. */
int32_t orrery_send_numbered(OrreryClient* client, const OrreryStruct* command,
                             uint64_t sequence) ORRERY_NOTHROW;
/* Every command up to this one has its answer, and will outlast a crash of the server. It stays 0
 * with a server that keeps no journal. */
uint64_t orrery_durable_command(const OrreryClient* client) ORRERY_NOTHROW;
/* The highest sequence number in use. A service that restarts goes on from here. */
uint64_t orrery_last_command(const OrreryClient* client) ORRERY_NOTHROW;
/* Polls until every command has its answer: 1, or 0 if the time runs out. */
int32_t orrery_flush(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;
/* The player's input for the coming tick. Send at least ten a second, or the server lets go. */
int32_t orrery_send_input(OrreryClient* client, const OrreryStruct* const* inputs,
                          size_t count) ORRERY_NOTHROW;
/* Call it once a frame, in place of orrery_send_input. It sends these for each tick that has become
 * due, so that the server has one input for every tick at any frame rate, and returns for how many.
 * `seen` is the tick that is on the screen, or NULL for the last orrery_render_tick. */
int32_t orrery_pace_input(OrreryClient* client, const OrreryStruct* const* inputs, size_t count,
                          const double* seen) ORRERY_NOTHROW;
/* Where the input clock stood at the last of those calls. The newest input is for this tick,
 * rounded up. */
double orrery_input_time(const OrreryClient* client) ORRERY_NOTHROW;
/* The tick of the last input that the client's copy of the player includes. */
uint64_t orrery_confirmed_input_tick(const OrreryClient* client) ORRERY_NOTHROW;
/* For how many ticks there is input that the client's copy of the player does not include yet. Up
 * to `capacity` of those ticks are written, oldest first. */
int32_t orrery_unconfirmed_inputs(const OrreryClient* client, uint64_t* ticks,
                                  size_t capacity) ORRERY_NOTHROW;
/* One of the structs that were sent for the tick at `index` in that list, or NULL past the last. It
 * is valid until this is next called. */
const OrreryStruct* orrery_unconfirmed_input(OrreryClient* client, int32_t index,
                                             int32_t which) ORRERY_NOTHROW;
/* Ends the player at once, and the connection. It waits for that, but gives up on a server that
 * answers nothing for a second. */
int32_t orrery_leave(OrreryClient* client) ORRERY_NOTHROW;
/* The same, but it waits up to this long: 1 if the server has confirmed it. If not, it may be
 * called again. */
int32_t orrery_leave_within(OrreryClient* client, uint32_t timeout_ms) ORRERY_NOTHROW;

/* Matches. A client follows by itself when a server sends it to another world. The text that these
 * give is valid until the next call that sends or receives. */

/* Asks for a match, as a player. orrery_connect then returns as soon as it is waiting: poll until
 * orrery_connected. With a world, it asks for a seat in that match. */
int32_t orrery_options_set_queue(OrreryOptions* options, const char* name) ORRERY_NOTHROW;
/* Those who give one key are placed together, once `size` of them are waiting. */
int32_t orrery_options_set_party(OrreryOptions* options, const char* key,
                                 uint16_t size) ORRERY_NOTHROW;
/* 1 starts a match that others can join only with its orrery_code. */
int32_t orrery_options_set_private(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
int32_t orrery_options_set_code(OrreryOptions* options, const char* code) ORRERY_NOTHROW;
/* For a seat that a backend has reserved in the options' world. */
int32_t orrery_options_set_ticket(OrreryOptions* options, const char* ticket) ORRERY_NOTHROW;

typedef struct OrreryWaiting {
  uint32_t waiting; /* for the same match */
  uint32_t needed;  /* to start one */
} OrreryWaiting;

/* 1 while it is in a queue. */
int32_t orrery_waiting(const OrreryClient* client, OrreryWaiting* got) ORRERY_NOTHROW;
/* That of its private match, or "". */
const char* orrery_code(const OrreryClient* client) ORRERY_NOTHROW;
/* The one that it is in or on its way to, or "" for a server's first. */
const char* orrery_world(const OrreryClient* client) ORRERY_NOTHROW;
/* How often it has gone from one world to another. Each time, orrery_self is a new id. */
uint64_t orrery_moves(const OrreryClient* client) ORRERY_NOTHROW;
/* Why its match ended, or NULL. Ask after ORRERY_DISCONNECTED: with a reason, that is no error. */
const char* orrery_finished(const OrreryClient* client) ORRERY_NOTHROW;

/* Reading the world. Components and fields are numbered from 0, and keep their numbers and names
 * until the client is closed, also if the server comes back with others. One that the server lacks
 * is ORRERY_NONE, which no entity has. */

enum { ORRERY_NONE = 0x7fffffff, ORRERY_ANY = 0x7ffffffe };

int32_t orrery_find_component(const OrreryClient* client, const char* name) ORRERY_NOTHROW;
int32_t orrery_find_field(const OrreryClient* client, int32_t component,
                          const char* name) ORRERY_NOTHROW;
/* NULL past the last. A string takes several fields of one name: read the first. */
const char* orrery_component_name(const OrreryClient* client, int32_t component) ORRERY_NOTHROW;
const char* orrery_field_name(const OrreryClient* client, int32_t component,
                              int32_t field) ORRERY_NOTHROW;

/* How many entities have the component, or with ORRERY_ANY are there. Up to `capacity` of their ids
 * are written, in no particular order. */
int32_t orrery_entities(const OrreryClient* client, int32_t component, uint64_t* ids,
                        size_t capacity) ORRERY_NOTHROW;

enum { ORRERY_ABSENT, ORRERY_ON, ORRERY_OFF };

/* One of those three. With ORRERY_ANY it is about the entity itself. */
int32_t orrery_has(const OrreryClient* client, uint64_t entity, int32_t component) ORRERY_NOTHROW;
/* A buffer's length. For another component, 1 if the entity has it. */
int32_t orrery_elements(const OrreryClient* client, uint64_t entity,
                        int32_t component) ORRERY_NOTHROW;
/* 1, or 0 if it is not there. `element` is 0 unless the component is a buffer. */
int32_t orrery_get(const OrreryClient* client, uint64_t entity, int32_t component, int32_t field,
                   int32_t element, OrreryValue* got) ORRERY_NOTHROW;

/* Local to the parent, if there is one. */
typedef struct OrreryPose {
  uint64_t entity;
  uint64_t parent;
  double position[3];
  double rotation[4]; /* x, y, z and w */
  int32_t teleported;
} OrreryPose;

/* As orrery_entities, but smoothed between snapshots, for those that have a Position. Take `tick`
 * from orrery_render_tick. */
int32_t orrery_poses(const OrreryClient* client, double tick, OrreryPose* poses,
                     size_t capacity) ORRERY_NOTHROW;

/* The datagram lane. With it, a lost packet holds up no input, no predicted state and no pose of a
 * near mover. It needs a server that runs with --udp, and TCP carries the game if there is none. */

/* Without TLS, the lane's key travels in the clear. */
int32_t orrery_options_set_udp(OrreryOptions* options, int32_t on) ORRERY_NOTHROW;
/* 1 while datagrams are arriving, and 0 while TCP carries everything by itself. */
int32_t orrery_uses_udp(const OrreryClient* client) ORRERY_NOTHROW;
/* How many have arrived. */
uint64_t orrery_datagrams(const OrreryClient* client) ORRERY_NOTHROW;

/* Prediction. Each input that is sent is run at once, and its events become notices. */

/* The file of a library that orrery_add_predictor has made. It is code, and runs in this process.
 * orrery_connect refuses one of another version than the server. */
int32_t orrery_options_set_predictor(OrreryOptions* options, const char* file) ORRERY_NOTHROW;

typedef struct OrreryPredicted {
  uint64_t key;    /* stays the same, also when a spawn becomes the server's entity */
  uint64_t entity; /* the server's id, or 0 until it has one: do not draw the replica's copy */
  float position[3];
  float rotation[4];
  float confirmed_position[3]; /* as the server last told of it */
  float confirmed_rotation[4];
  int32_t visible; /* 0 for one that is gone, or not yet there, though the replica may show it */
} OrreryPredicted;

/* How many entities are predicted. Up to `capacity` are written, with corrections smoothed. Call it
 * once a frame, after sending input. */
int32_t orrery_predicted(OrreryClient* client, OrreryPredicted* entities,
                         size_t capacity) ORRERY_NOTHROW;
/* 1 with a number of a predicted component, or 0 if it is not there. An entity's id does as a key
 * too. With no field it only looks for the component. */
int32_t orrery_predicted_number(OrreryClient* client, uint64_t key, const char* component,
                                const char* field, double* got) ORRERY_NOTHROW;

typedef struct OrreryPrediction {
  uint64_t tick;           /* the newest that is predicted, or 0 while nothing is */
  uint64_t confirmed_tick; /* of the server's newest state */
  uint64_t confirmed_input;
  uint64_t checked;    /* states that were compared with a prediction */
  uint64_t corrected;  /* those of them that differed */
  uint64_t repeated;   /* ticks that were run again */
  const char* problem; /* why it has stopped predicting, or ""; valid until this is next called */
} OrreryPrediction;

int32_t orrery_prediction(OrreryClient* client, OrreryPrediction* got) ORRERY_NOTHROW;

#ifdef __cplusplus
}
#endif

#endif
