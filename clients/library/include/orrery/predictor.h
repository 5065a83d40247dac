// The interface of a library that orrery_add_predictor has made, natively or as WebAssembly. The
// client libraries call it, so a game needs it only to predict in a client of its own.
//
// One thread at a time may use a predictor. A pointer that it returns is valid until its next call.
// A call that fails returns -1, and the predictor then does nothing until it is started again.
#ifndef ORRERY_PREDICTOR_H
#define ORRERY_PREDICTOR_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): it is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The version of this interface.
enum {
  /// What orrery_predictor_interface() returns for these functions.
  ORRERY_PREDICTOR_INTERFACE = 1
};

/// One player's predicted world, from orrery_predictor_new() until orrery_predictor_free().
typedef struct OrreryPredictor OrreryPredictor;

/// A predicted entity, as it is to be drawn.
typedef struct OrreryPredictorPose {
  /// Names the entity for its whole life. It is below 2^32 for an entity that the predictor made.
  uint64_t key;
  /// The server's id, or 0 until the server has made the entity too.
  uint64_t entity;
  /// The predicted x, y and z, in metres.
  float position[3];
  /// The predicted quaternion's x, y, z and w.
  float rotation[4];
  /// The position that the server last sent, or `position` if it has sent none.
  float confirmed_position[3];
  /// The rotation that the server last sent, or `rotation` if it has sent none.
  float confirmed_rotation[4];
  /// 0 for an entity that is gone, or not yet there, though the replica may show it.
  uint32_t visible;
  /// Padding, which has no meaning.
  uint32_t reserved;
} OrreryPredictorPose;

/// How prediction is going, as orrery_predictor_status() gives it.
typedef struct OrreryPredictorStatus {
  /// The newest tick that is predicted, or 0 while nothing is.
  uint64_t tick;
  /// The tick of the server's newest state.
  uint64_t confirmed_tick;
  /// The tick of the last input that the server's newest state includes.
  uint64_t confirmed_input;
  /// How many of the server's states were compared with a prediction.
  uint64_t checked;
  /// How many of the compared states differed.
  uint64_t corrected;
  /// How many ticks were run again after corrections.
  uint64_t repeated;
} OrreryPredictorStatus;

/// Returns the library's #ORRERY_PREDICTOR_INTERFACE. Check it before calling any other function.
int orrery_predictor_interface(void);
/// Makes a predictor that has not been started. Returns null if memory runs out.
OrreryPredictor* orrery_predictor_new(void);
/// Frees a predictor, and everything that its pointers point to.
void orrery_predictor_free(OrreryPredictor* predictor);
/// Returns why the predictor has failed, or "".
const char* orrery_predictor_error(const OrreryPredictor* predictor);

/// Starts predicting for a new connection, given the bytes of `Welcome.prediction`. It fails if the
/// server has another version of the predicted systems.
int orrery_predictor_start(OrreryPredictor* predictor, const void* offer, size_t size);
/// Returns the SHA-256 of a public asset that the predictor lacks, or null. It predicts once it has
/// them all.
const char* orrery_predictor_wanted_asset(const OrreryPredictor* predictor);
/// Gives the predictor the bytes of the asset that orrery_predictor_wanted_asset() named.
int orrery_predictor_give_asset(OrreryPredictor* predictor, const void* bytes, size_t size);

/// Takes the fields of a `Prediction` message, and rolls back if the prediction was different.
int orrery_predictor_receive(OrreryPredictor* predictor, uint64_t tick, uint64_t input_tick,
                             const void* owned, size_t owned_size, const void* scenery,
                             size_t scenery_size);
/// Takes an `Input` message as it is sent, and predicts up to its tick. `values` has each struct's
/// type, followed by its words.
int orrery_predictor_input(OrreryPredictor* predictor, uint64_t tick, const int64_t* values,
                           size_t count);

/// Takes an `Event` message's value. Returns 1 if the event was already predicted and must be
/// dropped, or else 0.
int orrery_predictor_hear(OrreryPredictor* predictor, uint64_t tick, const int64_t* value,
                          size_t count);
/// Takes out the next predicted event, as its tick, its type and its words. Returns how many
/// numbers that is, or 0 if there is no event.
int orrery_predictor_effect(OrreryPredictor* predictor, const int64_t** effect);

/// Gives the entities to draw, and returns how many there are. Call it once a frame, with a steady
/// clock's reading in `seconds`.
int orrery_predictor_frame(OrreryPredictor* predictor, double seconds,
                           const OrreryPredictorPose** entities);
/// Reads a number of a predicted entity at the newest tick. Returns 1, or 0 if the component is
/// absent or switched off, or has no such number. With "" as the field, it only looks for the
/// component.
int orrery_predictor_read(OrreryPredictor* predictor, uint64_t key, const char* component,
                          const char* field, double* value);
/// Fills `status` with the predictor's ticks, and its counts of corrections.
void orrery_predictor_status(const OrreryPredictor* predictor, OrreryPredictorStatus* status);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
