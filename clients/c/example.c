/* Joins the heroes scene, walks a metre to the right, and leaves: example HOST:PORT */
#include <stdio.h>
#include <stdlib.h>

#include <orrery/client.h>

static int32_t check(int32_t result) {
  if (result < 0) {
    fprintf(stderr, "%s\n", orrery_error());
    exit(1);
  }
  return result;
}

static OrreryClient* join(const char* address) {
  OrreryOptions* options;
  OrreryClient* client;
  check(orrery_options_new(&options));
  check(orrery_options_set_player(options, NULL));
  const int32_t result = orrery_connect(address, options, &client);
  orrery_options_free(options);
  check(result);
  return client;
}

/* Waits for a snapshot that has the hero. */
static double next_x(OrreryClient* client) {
  const int32_t position = check(orrery_find_component(client, "Position"));
  const int32_t x = check(orrery_find_field(client, position, "x"));
  OrreryValue value;
  do {
    check(orrery_poll(client, 100));
  } while (!check(orrery_get(client, orrery_self(client), position, x, 0, &value)));
  return value.number;
}

int main(int argc, char** argv) {
  OrreryClient* client = join(argc > 1 ? argv[1] : "127.0.0.1:7777");
  OrreryStruct* steer;
  check(orrery_struct_new("Steer", &steer));
  check(orrery_struct_set_number(steer, "x", 1));
  const OrreryStruct* inputs[] = {steer};

  const double start = next_x(client);
  double x = start;
  while (x < start + 1) {
    check(orrery_pace_input(client, inputs, 1, NULL));
    x = next_x(client);
  }
  printf("walked from %.2f to %.2f\n", start, x);

  check(orrery_leave(client));
  orrery_struct_free(steer);
  orrery_close(client);
  return 0;
}
