/* A player that prints what becomes of it, as follower.py says. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <orrery/client.h>

static char** arguments;
static OrreryClient* client;

static char* given(const char* key) {
  const size_t length = strlen(key);
  for (char** word = arguments; *word != NULL; ++word) {
    if (strncmp(*word, key, length) == 0 && (*word)[length] == '=') {
      return *word + length + 1;
    }
  }
  return NULL;
}

static int32_t check(int32_t result) {
  if (result >= 0) {
    return result;
  }
  if (result == ORRERY_DISCONNECTED && orrery_finished(client) != NULL) {
    printf("finished %s\n", orrery_finished(client));
  } else {
    printf("error %s\n", orrery_error());
  }
  exit(0);
}

static void connect_to(const char* address) {
  OrreryOptions* options;
  OrreryStruct* payload;
  const char* size = given("party_size");
  check(orrery_options_new(&options));
  check(orrery_struct_new("", &payload));
  if (given("hat") != NULL) {
    check(orrery_struct_set_number(payload, "hat", strtod(given("hat"), NULL)));
  }
  if (given("retry") != NULL) {
    check(orrery_options_set_retry_ms(options, 0));
  }
  if (given("ca_file") != NULL) {
    check(orrery_options_set_tls(options, given("ca_file")));
  }
  check(orrery_options_set_player(options, payload));
  check(orrery_options_set_notices(options, ORRERY_ANSWER));
  check(orrery_options_set_token(options, given("token")));
  check(orrery_options_set_world(options, given("world")));
  check(orrery_options_set_queue(options, given("queue")));
  check(orrery_options_set_party(options, given("party"),
                                 (uint16_t)(size != NULL ? strtol(size, NULL, 10) : 0)));
  check(orrery_options_set_private(options, given("is_private") != NULL));
  check(orrery_options_set_code(options, given("code")));
  check(orrery_options_set_ticket(options, given("ticket")));
  const int32_t result = orrery_connect(address, options, &client);
  orrery_struct_free(payload);
  orrery_options_free(options);
  check(result);
}

static void arrive(int first) {
  if (first) {
    const OrreryView views[] = {{0, 0, INFINITY, INFINITY, 0, NULL, 0},
                                {0, 0, 9, 9, orrery_self(client), NULL, 0},
                                {0, 0, 9, 9, 999, NULL, 0}};
    check(orrery_set_views(client, views, 3));
  }
  printf("in '%s' as %" PRIu64 " after %" PRIu64 " moves\n", orrery_world(client),
         orrery_self(client), orrery_moves(client));
  const char* next = given("send") != NULL ? strtok(first ? given("send") : NULL, ",") : NULL;
  if (next != NULL) {
    char name[64];
    char field[64];
    char text[64];
    const int parts = sscanf(next, "%63[^:]:%63[^:]:%63[^:]", name, field, text);
    OrreryStruct* command;
    check(orrery_struct_new(name, &command));
    if (parts == 3) {
      check(orrery_struct_set_text(command, field, text));
    }
    const int32_t result = orrery_send(client, command, NULL);
    orrery_struct_free(command);
    check(result);
  }
}

int main(int argc, char** argv) {
  uint32_t waiting = 0;
  uint64_t moves = UINT64_MAX;
  arguments = argv;
  setvbuf(stdout, NULL, _IOLBF, 0);
  connect_to(argc > 1 ? argv[1] : "");
  for (;;) {
    OrreryWaiting queue;
    OrreryNotice notice;
    if (check(orrery_waiting(client, &queue)) && queue.waiting != waiting) {
      waiting = queue.waiting;
      printf("waiting %" PRIu32 " of %" PRIu32 " %s\n", waiting, queue.needed, orrery_code(client));
    }
    if (check(orrery_connected(client)) && orrery_moves(client) != moves) {
      arrive(moves == UINT64_MAX);
      moves = orrery_moves(client);
    }
    const int32_t result = orrery_poll(client, 10);
    while (orrery_next_notice(client, &notice) == 1) {
      printf("answer %" PRIu64 "\n", notice.sequence);
    }
    check(result);
  }
}
