/* The harbour from C: harbour-sailor HOST:PORT PREDICTOR_FILE */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <orrery/client.h>
#include <orrery/predictor.h>

#define CHECK(condition) check(condition, __LINE__)
#define DO(call) check((call) >= 0, __LINE__)
#define AT(type, field, offset) CHECK(offsetof(type, field) == (offset))

static void check(int holds, int line) {
  if (!holds) {
    fprintf(stderr, "sailor.c:%d: %s\n", line, orrery_error());
    exit(1);
  }
}

/* A program that is already compiled, or that is in another language, has these built in. */
static void check_layouts(void) {
  CHECK(sizeof(OrreryAsset) == 32 && sizeof(OrreryWaiting) == 8 && sizeof(OrreryPredicted) == 80 &&
        sizeof(OrreryPrediction) == 56 && sizeof(OrreryPredictorPose) == 80 &&
        sizeof(OrreryPredictorStatus) == 48);
  AT(OrreryAsset, sha256, 8);
  AT(OrreryAsset, sub_scene, 16);
  AT(OrreryAsset, size, 24);
  AT(OrreryWaiting, needed, 4);
  AT(OrreryPredicted, entity, 8);
  AT(OrreryPredicted, position, 16);
  AT(OrreryPredicted, rotation, 28);
  AT(OrreryPredicted, confirmed_position, 44);
  AT(OrreryPredicted, confirmed_rotation, 56);
  AT(OrreryPredicted, visible, 72);
  AT(OrreryPrediction, confirmed_tick, 8);
  AT(OrreryPrediction, confirmed_input, 16);
  AT(OrreryPrediction, checked, 24);
  AT(OrreryPrediction, corrected, 32);
  AT(OrreryPrediction, repeated, 40);
  AT(OrreryPrediction, problem, 48);
  AT(OrreryPredictorPose, entity, 8);
  AT(OrreryPredictorPose, position, 16);
  AT(OrreryPredictorPose, rotation, 28);
  AT(OrreryPredictorPose, confirmed_position, 44);
  AT(OrreryPredictorPose, confirmed_rotation, 56);
  AT(OrreryPredictorPose, visible, 72);
  AT(OrreryPredictorStatus, confirmed_tick, 8);
  AT(OrreryPredictorStatus, confirmed_input, 16);
  AT(OrreryPredictorStatus, checked, 24);
  AT(OrreryPredictorStatus, corrected, 32);
  AT(OrreryPredictorStatus, repeated, 40);
}

/* A client of the user's own calls these. One that has not been started predicts nothing. */
static void call_the_predictor(void) {
  const int64_t words[1] = {0};
  const int64_t* effect = NULL;
  const OrreryPredictorPose* poses = NULL;
  OrreryPredictorStatus status;
  double number = 0;
  OrreryPredictor* own = orrery_predictor_new();
  CHECK(own != NULL && orrery_predictor_interface() == 1 && ORRERY_PREDICTOR_INTERFACE == 1);
  CHECK(orrery_predictor_start(own, "junk", 4) == -1 && *orrery_predictor_error(own) != 0);
  CHECK(orrery_predictor_wanted_asset(own) == NULL);
  CHECK(orrery_predictor_give_asset(own, "", 0) <= 0);
  CHECK(orrery_predictor_receive(own, 1, 1, "", 0, "", 0) <= 0);
  CHECK(orrery_predictor_input(own, 1, words, 0) <= 0);
  CHECK(orrery_predictor_hear(own, 1, words, 1) <= 0 && orrery_predictor_effect(own, &effect) <= 0);
  CHECK(orrery_predictor_frame(own, 0.5, &poses) <= 0);
  CHECK(orrery_predictor_read(own, 1, "Horn", "toots", &number) <= 0);
  orrery_predictor_status(own, &status);
  CHECK(status.tick == 0);
  orrery_predictor_free(own);
}

static void fetch_the_map(OrreryClient* client) {
  OrreryAsset map;
  char hash[65];
  char bytes[1024];
  CHECK(orrery_asset(client, 1, &map) == 0 && orrery_asset(client, 0, &map) == 1);
  CHECK(strcmp(map.name, "map") == 0 && *map.sub_scene == 0 && map.size < sizeof bytes);
  snprintf(hash, sizeof hash, "%s", map.sha256);
  CHECK(orrery_fetch_asset(client, hash, 60000, bytes, sizeof bytes) == 1);
  CHECK(memcmp(bytes, "type octile", 11) == 0);
}

static void walk(OrreryClient* client) {
  OrreryStruct* stick = NULL;
  const OrreryStruct* inputs[1];
  OrreryPrediction status;
  OrreryPredicted self;
  uint64_t tick = 0;
  double toots = 1;
  int32_t sent = 0;
  DO(orrery_struct_new("Stick", &stick));
  DO(orrery_struct_set_number(stick, "x", 1));
  inputs[0] = stick;
  do {
    double seen = 0;
    DO(orrery_poll(client, 5));
    seen = orrery_render_tick(client);
    DO(sent = orrery_pace_input(client, inputs, 1, &seen));
    DO(orrery_prediction(client, &status));
    CHECK(*status.problem == 0);
  } while (sent == 0 || status.checked < 3 || orrery_confirmed_input_tick(client) == 0 ||
           orrery_uses_udp(client) != 1);
  CHECK(orrery_predicted(client, &self, 1) == 1 && self.entity == orrery_self(client));
  CHECK(self.visible == 1 && self.position[0] >= 2 && status.tick > status.confirmed_tick);
  CHECK(orrery_predicted_number(client, self.key, "Horn", "toots", &toots) == 1 && toots == 0);
  CHECK(orrery_unconfirmed_inputs(client, &tick, 1) > 0 && tick <= orrery_input_time(client) + 1);
  CHECK(strcmp(orrery_struct_name(orrery_unconfirmed_input(client, 0, 0)), "Stick") == 0);
  CHECK(orrery_datagrams(client) > 0 && orrery_paused(client) == 0);
  orrery_struct_free(stick);
}

static void play(const char* address, const char* predictor) {
  OrreryOptions* options = NULL;
  OrreryClient* client = NULL;
  OrreryStruct* earn = NULL;
  DO(orrery_options_new(&options));
  DO(orrery_options_set_player(options, NULL));
  DO(orrery_options_set_extrapolation(options, 2));
  DO(orrery_options_set_udp(options, 1));
  DO(orrery_options_set_predictor(options, predictor));
  DO(orrery_connect(address, options, &client));
  DO(orrery_set_token(client, ""));
  fetch_the_map(client);
  walk(client);
  DO(orrery_struct_new("Earn", &earn));
  DO(orrery_send_numbered(client, earn, 7));
  while (orrery_durable_command(client) != 7) {
    DO(orrery_poll(client, 5));
  }
  CHECK(orrery_leave_within(client, 60000) == 1);
  orrery_struct_free(earn);
  orrery_close(client);
  orrery_options_free(options);
}

static void win_a_match(const char* address) {
  OrreryOptions* options = NULL;
  OrreryClient* client = NULL;
  OrreryStruct* win = NULL;
  OrreryWaiting waiting;
  uint64_t sequence = 0;
  int32_t polled = 0;
  DO(orrery_options_new(&options));
  DO(orrery_options_set_player(options, NULL));
  DO(orrery_options_set_queue(options, "solo"));
  DO(orrery_options_set_party(options, "", 0));
  DO(orrery_options_set_private(options, 1));
  DO(orrery_options_set_code(options, ""));
  DO(orrery_options_set_ticket(options, ""));
  DO(orrery_connect(address, options, &client));
  while (orrery_connected(client) != 1 || orrery_self(client) == 0) {
    DO(orrery_poll(client, 5));
  }
  CHECK(orrery_waiting(client, &waiting) == 0 && strlen(orrery_code(client)) == 8);
  CHECK(strncmp(orrery_world(client), "solo.", 5) == 0 && orrery_moves(client) == 0);
  CHECK(orrery_finished(client) == NULL);
  DO(orrery_struct_new("Win", &win));
  DO(orrery_send(client, win, &sequence));
  while (polled >= 0) {
    polled = orrery_poll(client, 5);
  }
  CHECK(polled == ORRERY_DISCONNECTED && strcmp(orrery_finished(client), "won") == 0);
  orrery_struct_free(win);
  orrery_close(client);
  orrery_options_free(options);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  check_layouts();
  call_the_predictor();
  play(argv[1], argv[2]);
  win_a_match(argv[1]);
  puts("passed");
  return 0;
}
