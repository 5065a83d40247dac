/* Plays through orrery.dll, and prints one line on how that went. It reads KEY=VALUE lines on
 * stdin, since Windows would pass arguments in its own code page:
 *
 *   address=HOST:PORT
 *   tls=FILE          with no file, it trusts the system's authorities
 *   udp=
 *   failures=N        how many failed connections it puts up with
 *   predictor=FILE    it runs, jumps and fires until many states in a row needed no correction
 *   input=NAME        the input that does so
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <orrery/client.h>

enum { WANTED_IN_A_ROW = 100 };

static OrreryOptions* options;
static OrreryClient* client;
static char address[1024];
static char input_name[1024];
static long failures;

static void check(int32_t result) {
  if (result < 0) {
    printf("error %s\n", orrery_error());
    exit(0);
  }
}

static void read_settings(void) {
  char line[1024];
  check(orrery_options_new(&options));
  check(orrery_options_set_player(options, NULL));
  while (fgets(line, sizeof line, stdin) != NULL) {
    line[strcspn(line, "\n")] = '\0';
    char* value = strchr(line, '=');
    *value++ = '\0';
    if (strcmp(line, "address") == 0) {
      strcpy(address, value);
    } else if (strcmp(line, "input") == 0) {
      strcpy(input_name, value);
    } else if (strcmp(line, "failures") == 0) {
      failures = strtol(value, NULL, 10);
    } else if (strcmp(line, "tls") == 0) {
      check(orrery_options_set_tls(options, value));
    } else if (strcmp(line, "udp") == 0) {
      check(orrery_options_set_udp(options, 1));
    } else if (strcmp(line, "predictor") == 0) {
      check(orrery_options_set_predictor(options, value));
    }
  }
}

/* It also uses each object that the library keeps for a thread, and which is freed as that ends. */
static DWORD WINAPI connect_aside(void* unused) {
  OrreryStruct* texts;
  OrreryValue text;
  (void)unused;
  int32_t result;
  do {
    result = orrery_connect(address, options, &client);
  } while (result < 0 && failures-- > 0);
  check(result);
  check(orrery_struct_new("", &texts));
  check(orrery_struct_set_text(texts, "text", "too long to be kept within a string's own bytes"));
  check(orrery_struct_get(texts, "text", &text));
  orrery_struct_free(texts);
  return 0;
}

static void predict(void) {
  OrreryStruct* input;
  OrreryPrediction now = {0};
  OrreryPrediction at_correction = {0};
  check(orrery_struct_new(input_name, &input));
  while (now.checked - at_correction.checked < WANTED_IN_A_ROW) {
    const uint64_t leg = now.tick / 40;
    check(orrery_struct_set_number(input, "x", (double)(leg * 7 % 11) / 5.3 - 0.95));
    check(orrery_struct_set_number(input, "z", (double)(leg * 5 % 13) / 6.3 - 0.95));
    check(orrery_struct_set_number(input, "jump", leg % 3 == 0));
    check(orrery_struct_set_number(input, "fire", leg % 2 == 0));
    check(orrery_poll(client, 4));
    check(orrery_pace_input(client, (const OrreryStruct*[]){input}, 1, NULL));
    check(orrery_prediction(client, &now));
    if (now.corrected != at_correction.corrected) {
      at_correction = now;
    }
  }
  orrery_struct_free(input);
  printf("predicted: checked %" PRIu64 " corrected %" PRIu64 " datagrams %" PRIu64 "\n",
         now.checked, now.corrected, orrery_datagrams(client));
}

int main(void) {
  read_settings();
  /* A game connects off its main thread. */
  WaitForSingleObject(CreateThread(NULL, 0, connect_aside, NULL, 0, NULL), INFINITE);
  if (input_name[0] != '\0') {
    predict();
  } else {
    puts("connected");
  }
  orrery_close(client);
  orrery_options_free(options);
  return 0;
}
