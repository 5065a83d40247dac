/* A player and a service in C: orchard-picker HOST:PORT SERVICE_TOKEN */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <orrery/client.h>

#define CHECK(condition) check(condition, __LINE__)
#define DO(call) check((call) >= 0, __LINE__)

static void check(int holds, int line) {
  if (!holds) {
    fprintf(stderr, "picker.c:%d: %s\n", line, orrery_error());
    exit(1);
  }
}

/* A program that is already compiled, or that is in another language, has these built in. */
static void check_numbers(void) {
  CHECK(ORRERY_INVALID_ARGUMENT == -1 && ORRERY_DISCONNECTED == -2 && ORRERY_FAILED == -3);
  CHECK(ORRERY_BOOL == 0 && ORRERY_SIGNED == 1 && ORRERY_UNSIGNED == 2 && ORRERY_NUMBER == 3 &&
        ORRERY_TEXT == 4);
  CHECK(ORRERY_ENTERED == 1 && ORRERY_CHANGED == 2 && ORRERY_LEFT == 4 && ORRERY_DESTROYED == 8 &&
        ORRERY_ANSWER == 16 && ORRERY_EVENT == 32);
  CHECK(ORRERY_ACCEPTED == 0 && ORRERY_REJECTED == 1 && ORRERY_DUPLICATE == 2);
  CHECK(ORRERY_ABSENT == 0 && ORRERY_ON == 1 && ORRERY_OFF == 2);
  CHECK(ORRERY_NONE == 0x7fffffff && ORRERY_ANY == 0x7ffffffe);
  CHECK(sizeof(OrreryValue) == 32 && offsetof(OrreryValue, integer) == 8 &&
        offsetof(OrreryValue, number) == 16 && offsetof(OrreryValue, text) == 24);
  CHECK(sizeof(OrreryView) == 56 && offsetof(OrreryView, z) == 8 &&
        offsetof(OrreryView, width) == 16 && offsetof(OrreryView, depth) == 24 &&
        offsetof(OrreryView, follow) == 32 && offsetof(OrreryView, components) == 40 &&
        offsetof(OrreryView, tier) == 48);
  CHECK(sizeof(OrreryNotice) == 48 && offsetof(OrreryNotice, detail) == 4 &&
        offsetof(OrreryNotice, entity) == 8 && offsetof(OrreryNotice, tick) == 16 &&
        offsetof(OrreryNotice, sequence) == 24 && offsetof(OrreryNotice, reason) == 32 &&
        offsetof(OrreryNotice, event) == 40);
  CHECK(sizeof(OrreryPose) == 80 && offsetof(OrreryPose, parent) == 8 &&
        offsetof(OrreryPose, position) == 16 && offsetof(OrreryPose, rotation) == 40 &&
        offsetof(OrreryPose, teleported) == 72);
}

static OrreryClient* join(const char* address) {
  const OrreryView view = {0, 0, 9, 9, 0, "Tree Position", 1};
  OrreryOptions* options;
  OrreryStruct* payload;
  OrreryClient* client;
  DO(orrery_struct_new(NULL, &payload));
  DO(orrery_struct_set_text(payload, "name", "ann"));
  DO(orrery_options_new(&options));
  DO(orrery_options_set_name(options, "compatible"));
  DO(orrery_options_set_world(options, "orchard"));
  DO(orrery_options_set_views(options, &view, 1));
  DO(orrery_options_set_resume(options, NULL));
  DO(orrery_options_set_player(options, payload));
  DO(orrery_options_set_retry_ms(options, 0));
  DO(orrery_options_set_max_memory(options, 1 << 24));
  DO(orrery_options_set_notices(options, ORRERY_ANSWER | ORRERY_EVENT));
  DO(orrery_options_set_interpolation(options, 1));
  DO(orrery_connect(address, options, &client));
  orrery_options_free(options);
  orrery_struct_free(payload);
  return client;
}

static uint64_t find_pear(OrreryClient* client) {
  const OrreryView view = {0, 0, 200, 200, 0, NULL, 0};
  DO(orrery_set_views(client, &view, 1));
  while (!orrery_in_step(client) ||
         orrery_has(client, orrery_self(client), ORRERY_ANY) != ORRERY_ON) {
    DO(orrery_poll(client, 10));
  }
  const int32_t tree = orrery_find_component(client, "Tree");
  const int32_t fruit = orrery_find_field(client, tree, "fruit");
  CHECK(strcmp(orrery_component_name(client, tree), "Tree") == 0);
  CHECK(strcmp(orrery_field_name(client, tree, fruit), "fruit") == 0);
  uint64_t ids[64];
  OrreryValue value;
  int32_t at = orrery_entities(client, tree, ids, 64);
  do {
    CHECK(at-- > 0 && orrery_get(client, ids[at], tree, fruit, 0, &value) == 1);
  } while (strcmp(value.text, "pear") != 0);
  CHECK(value.kind == ORRERY_TEXT && value.integer == 1 &&
        orrery_elements(client, ids[at], tree) == 1);
  OrreryPose pose;
  CHECK(orrery_poses(client, (double)orrery_tick(client), &pose, 1) > 1 && pose.entity != 0);
  return ids[at];
}

static void play(OrreryClient* client) {
  const OrreryValue tree = {ORRERY_UNSIGNED, (int64_t)find_pear(client), 0, ""};
  OrreryStruct* order;
  uint64_t sequence;
  DO(orrery_struct_new("Pick", &order));
  DO(orrery_struct_set(order, "tree", &tree));
  DO(orrery_send(client, order, &sequence));
  orrery_struct_free(order);
  for (uint32_t heard = 0; heard != (ORRERY_ANSWER | ORRERY_EVENT);) {
    OrreryNotice notice;
    OrreryValue value;
    while (orrery_next_notice(client, &notice) != 1) {
      DO(orrery_poll(client, 10));
    }
    heard |= notice.kind;
    if (notice.kind == ORRERY_ANSWER) {
      CHECK(notice.sequence == sequence && notice.detail == ORRERY_ACCEPTED && notice.entity != 0);
    } else {
      CHECK(strcmp(orrery_struct_name(notice.event), "Picked") == 0);
      CHECK(orrery_struct_get(notice.event, orrery_struct_field(notice.event, 0), &value) == 1);
      CHECK(strcmp(value.text, "pear") == 0);
    }
  }
  DO(orrery_struct_new("Stride", &order));
  DO(orrery_struct_set_number(order, "x", 1));
  const OrreryStruct* inputs[] = {order};
  DO(orrery_send_input(client, inputs, 1));
  orrery_struct_free(order);
  CHECK(orrery_connected(client) && orrery_desyncs(client) == 0 && orrery_server_tick(client) > 0);
  CHECK(orrery_tick_rate(client) == 60 && orrery_ticks_per_snapshot(client) == 3);
  CHECK(*orrery_resume_token(client) != '\0');
  DO(orrery_leave(client));
  orrery_poll(client, 0); /* A last snapshot may have come. */
  CHECK(orrery_poll(client, 0) == ORRERY_DISCONNECTED);
  orrery_close(client);
}

static void serve(const char* address, const char* token) {
  OrreryOptions* options;
  OrreryStruct* survey;
  OrreryClient* client;
  DO(orrery_options_new(&options));
  CHECK(orrery_options_set_tls(options, "no such file") == ORRERY_INVALID_ARGUMENT);
  DO(orrery_options_set_token(options, token));
  DO(orrery_options_set_service(options, "feed"));
  DO(orrery_connect(address, options, &client));
  DO(orrery_struct_new("Survey", &survey));
  DO(orrery_struct_set_data(survey, "12", 2));
  DO(orrery_send(client, survey, NULL));
  CHECK(orrery_flush(client, 60000) == 1 && orrery_last_command(client) == 1);
  orrery_struct_free(survey);
  orrery_options_free(options);
  orrery_close(client);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  check_numbers();
  play(join(argv[1]));
  serve(argv[1], argv[2]);
  puts("passed");
  return 0;
}
