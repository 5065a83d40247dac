/* The driver of the C interface. README.md has the orders. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <orrery/client.h>

enum { MOST_WORDS = 32, MOST_INPUTS = 1024 };

static OrreryClient* client;
static char results[1 << 16];
/* The first error of this order, and its message. */
static int32_t failure;
static char problem[1024];

static int32_t check(int32_t result) {
  if (result < 0 && failure == 0) {
    failure = result;
    snprintf(problem, sizeof problem, "%s", orrery_error());
  }
  return result;
}

static void add(const char* format, ...) {
  const size_t length = strlen(results);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(results + length, sizeof results - length, format, arguments);
  va_end(arguments);
}

static const char* text_of(const OrreryValue* value) {
  static char text[32];
  if (value->kind == ORRERY_TEXT) {
    return value->text;
  }
  if (value->kind == ORRERY_NUMBER) {
    snprintf(text, sizeof text, "%.17g", value->number);
  } else if (value->kind == ORRERY_UNSIGNED) {
    snprintf(text, sizeof text, "%" PRIu64, (uint64_t)value->integer);
  } else {
    snprintf(text, sizeof text, "%" PRId64, value->integer);
  }
  return text;
}

/* Cuts the word at its '=', and returns what follows. */
static char* after_name(char* word) {
  char* equals = strchr(word, '=');
  *equals = '\0';
  return equals + 1;
}

static OrreryStruct* struct_of(char** words) {
  OrreryStruct* made;
  check(orrery_struct_new(*words, &made));
  while (*++words != NULL) {
    const char* given = after_name(*words);
    OrreryValue value = {ORRERY_TEXT, strtoll(given + 2, NULL, 10), strtod(given + 2, NULL), NULL};
    value.text = given + 2;
    value.kind = (int32_t)strcspn("biuft", (char[]){*given, '\0'});
    if (value.kind == ORRERY_UNSIGNED) {
      value.integer = (int64_t)strtoull(given + 2, NULL, 10);
    }
    check(orrery_struct_set(made, *words, &value));
  }
  return made;
}

static void set_option(OrreryOptions* options, const char* name, const char* value) {
  if (strcmp(name, "player") == 0) {
    OrreryStruct* payload;
    check(orrery_struct_new("", &payload));
    check(orrery_struct_set_text(payload, "name", value));
    check(orrery_options_set_player(options, payload));
    orrery_struct_free(payload);
  } else if (strcmp(name, "token") == 0) {
    check(orrery_options_set_token(options, value));
  } else if (strcmp(name, "world") == 0) {
    check(orrery_options_set_world(options, value));
  } else if (strcmp(name, "service") == 0) {
    check(orrery_options_set_service(options, value));
  } else if (strcmp(name, "resume") == 0) {
    check(orrery_options_set_resume(options, value));
  } else {
    check(orrery_options_set_tls(options, value));
  }
}

static void connect_to(const char* address, char** words) {
  OrreryOptions* options;
  check(orrery_options_new(&options));
  check(orrery_options_set_notices(options, UINT32_MAX));
  for (; *words != NULL; ++words) {
    const char* value = after_name(*words);
    set_option(options, *words, value);
  }
  if (failure == 0) {
    check(orrery_connect(address, options, &client));
  }
  orrery_options_free(options);
}

static void state(void) {
  add("\t%d\t%d\t%d", orrery_connected(client), orrery_in_step(client), orrery_paused(client));
  add("\t%" PRIu64 "\t%" PRIu64, orrery_self(client), orrery_tick(client));
  add("\t%" PRIu64 "\t%" PRIu64, orrery_last_command(client), orrery_durable_command(client));
  add("\t%" PRIu64 "\t%" PRIu64, orrery_confirmed_input_tick(client), orrery_desyncs(client));
  add("\t%s", orrery_resume_token(client));
}

static void get(char** words) {
  const int32_t component = orrery_find_component(client, words[1]);
  const int32_t field = orrery_find_field(client, component, words[2]);
  OrreryValue value;
  if (check(orrery_get(client, strtoull(words[0], NULL, 10), component, field, 0, &value)) == 1) {
    add("\t%s", text_of(&value));
  }
}

static void send_command(uint64_t sequence, char** words) {
  OrreryStruct* command = struct_of(words);
  check(sequence == 0 ? orrery_send(client, command, &sequence)
                      : orrery_send_numbered(client, command, sequence));
  add("\t%" PRIu64, sequence);
  orrery_struct_free(command);
}

static void pace(char** words) {
  OrreryStruct* input = struct_of(words);
  const OrreryStruct* inputs = input;
  add("\t%d", check(orrery_pace_input(client, &inputs, 1, NULL)));
  orrery_struct_free(input);
}

static void unconfirmed(void) {
  uint64_t ticks[MOST_INPUTS];
  const int32_t count = check(orrery_unconfirmed_inputs(client, ticks, MOST_INPUTS));
  for (int32_t index = 0; index < count; ++index) {
    OrreryValue x;
    check(orrery_struct_get(orrery_unconfirmed_input(client, index, 0), "x", &x));
    add("\t%" PRIu64 "=%s", ticks[index], text_of(&x));
  }
}

static void obey(const char* order, char** words) {
  if (strcmp(order, "connect") == 0) {
    connect_to(words[0], words + 1);
  } else if (strcmp(order, "poll") == 0) {
    check(orrery_poll(client, 20));
  } else if (strcmp(order, "state") == 0) {
    state();
  } else if (strcmp(order, "get") == 0) {
    get(words);
  } else if (strcmp(order, "view") == 0) {
    const double side = strtod(words[1], NULL);
    const OrreryView view = {strtod(words[0], NULL), 0, side, side, 0, NULL, 0};
    check(orrery_set_views(client, &view, 1));
  } else if (strcmp(order, "send") == 0) {
    send_command(strtoull(words[0], NULL, 10), words + 1);
  } else if (strcmp(order, "pace") == 0) {
    pace(words);
  } else if (strcmp(order, "unconfirmed") == 0) {
    unconfirmed();
  } else if (strcmp(order, "token") == 0) {
    check(orrery_set_token(client, words[0]));
  } else if (strcmp(order, "leave") == 0) {
    check(orrery_leave(client));
  }
}

static void print_event(const OrreryNotice* notice) {
  const char* field;
  printf("event\t%" PRIu64 "\t%s", notice->tick, orrery_struct_name(notice->event));
  for (int32_t index = 0; (field = orrery_struct_field(notice->event, index)) != NULL; ++index) {
    OrreryValue value;
    check(orrery_struct_get(notice->event, field, &value));
    printf("\t%s=%s", field, text_of(&value));
  }
  printf("\n");
}

static void print_notice(const OrreryNotice* notice) {
  if (notice->kind == ORRERY_EVENT) {
    print_event(notice);
  } else if (notice->kind == ORRERY_ANSWER) {
    printf("answer\t%" PRIu64 "\t%d\t%" PRIu64 "\t%" PRIu64 "\t%s\n", notice->sequence,
           notice->detail, notice->tick, notice->entity, notice->reason);
  } else if (notice->kind == ORRERY_CHANGED) {
    printf("changed\t%" PRIu64 "\t%s\n", notice->entity,
           orrery_component_name(client, notice->detail));
  } else {
    const char* gone = notice->kind == ORRERY_LEFT ? "left" : "destroyed";
    printf("%s\t%" PRIu64 "\n", notice->kind == ORRERY_ENTERED ? "entered" : gone, notice->entity);
  }
}

int main(void) {
  static char line[1 << 16];
  while (fgets(line, sizeof line, stdin) != NULL) {
    char* words[MOST_WORDS] = {strtok(line, "\t\n")};
    OrreryNotice notice;
    for (int index = 1; index + 1 < MOST_WORDS && words[index - 1] != NULL; ++index) {
      words[index] = strtok(NULL, "\t\n");
    }
    results[0] = '\0';
    failure = 0;
    obey(words[0], words + 1);
    while (client != NULL && orrery_next_notice(client, &notice) == 1) {
      print_notice(&notice);
    }
    if (failure == 0) {
      printf("ok%s\n", results);
    } else if (failure == ORRERY_FAILED) {
      fprintf(stderr, "%s\n", problem);
      return 1;
    } else {
      printf("%s\t%s\n", failure == ORRERY_DISCONNECTED ? "ended" : "invalid", problem);
    }
    fflush(stdout);
  }
  orrery_close(client);
  return 0;
}
