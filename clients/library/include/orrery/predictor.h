// The interface of a library that orrery_add_predictor has made, natively or as WebAssembly. The
// client libraries call it, so a game needs it only to predict in a client of its own.
//
// One thread at a time may use a predictor. A pointer that it gives lasts until its next call. A
// call that fails gives -1, and the predictor then does nothing until it is started again.
#ifndef ORRERY_PREDICTOR_H
#define ORRERY_PREDICTOR_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): it is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What `orrery_predictor_interface` gives in a library that has these functions.
enum { ORRERY_PREDICTOR_INTERFACE = 1 };

typedef struct OrreryPredictor OrreryPredictor;

/// A predicted entity, as it is to be drawn.
typedef struct OrreryPredictorPose {
  /// It stays the same for the entity's life. It is below 2^32 for one that the predictor made.
  uint64_t key;
  /// The server's id for it, and 0 until the server has made it too.
  uint64_t entity;
  float position[3];
  float rotation[4];
  /// As the server last told of it, or as above if that has not.
  float confirmed_position[3];
  float confirmed_rotation[4];
  /// 0 for one that is not to be drawn, though the replica may show it: it is gone, or not yet
  /// there.
  uint32_t visible;
  uint32_t reserved;
} OrreryPredictorPose;

typedef struct OrreryPredictorStatus {
  /// The newest tick that is predicted, or 0 while nothing is.
  uint64_t tick;
  /// That of the server's newest state, and of the last input in that.
  uint64_t confirmed_tick;
  uint64_t confirmed_input;
  /// States that were compared with a prediction, and those of them that differed.
  uint64_t checked;
  uint64_t corrected;
  /// Ticks that were run again.
  uint64_t repeated;
} OrreryPredictorStatus;

int orrery_predictor_interface(void);
/// Null if memory runs out.
OrreryPredictor* orrery_predictor_new(void);
void orrery_predictor_free(OrreryPredictor* predictor);
/// Why it has failed, or "".
const char* orrery_predictor_error(const OrreryPredictor* predictor);

/// Begins a connection, with Welcome.prediction. It fails if the server's version is another.
int orrery_predictor_start(OrreryPredictor* predictor, const void* offer, size_t size);
/// The SHA-256 of a public asset that it lacks, or null. It predicts once it has them all.
const char* orrery_predictor_wanted_asset(const OrreryPredictor* predictor);
/// Gives it that one.
int orrery_predictor_give_asset(OrreryPredictor* predictor, const void* bytes, size_t size);

/// Takes a Prediction message, and rolls back if it had predicted otherwise.
int orrery_predictor_receive(OrreryPredictor* predictor, uint64_t tick, uint64_t input_tick,
                             const void* owned, size_t owned_size, const void* scenery,
                             size_t scenery_size);
/// Takes an Input as it is sent, and predicts up to its tick. Each value is its type, and then its
/// words.
int orrery_predictor_input(OrreryPredictor* predictor, uint64_t tick, const int64_t* values,
                           size_t count);

/// Takes an Event's value. Gives 1 if it has been an effect already, and must be dropped, or else
/// 0.
int orrery_predictor_hear(OrreryPredictor* predictor, uint64_t tick, const int64_t* value,
                          size_t count);
/// Gives up the next predicted event, as its tick, its type and its words. Returns how many numbers
/// that is, or 0 if there is none.
int orrery_predictor_effect(OrreryPredictor* predictor, const int64_t** effect);

/// For each frame, with a steady clock's reading. Returns how many entities there are.
int orrery_predictor_frame(OrreryPredictor* predictor, double seconds,
                           const OrreryPredictorPose** entities);
/// A number of a predicted entity, at the newest tick. With "" as the field it only looks for the
/// component. Returns 1, or 0 if that is absent or switched off, or has no such number.
int orrery_predictor_read(OrreryPredictor* predictor, uint64_t key, const char* component,
                          const char* field, double* value);
void orrery_predictor_status(const OrreryPredictor* predictor, OrreryPredictorStatus* status);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
