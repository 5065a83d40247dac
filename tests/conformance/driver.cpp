// The driver of the C++ client. README.md has the orders.
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include <orrery/client/client.hpp>

namespace {

using namespace orrery::client;
using orrery::protocol::Scalar;
using orrery::protocol::Struct;
using orrery::protocol::ValueKind;
using Words = std::vector<std::string>;

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream line;
  ((line << '\t' << std::setprecision(17) << parts), ...);
  return line.str();
}

std::string text_of(const Scalar& scalar) {
  return std::visit([](const auto& value) { return joined(value).substr(1); }, scalar);
}

Scalar scalar_of(char kind, const std::string& text) {
  switch (kind) {
    case 'b':
      return text == "1";
    case 'i':
      return static_cast<std::int64_t>(std::stoll(text));
    case 'u':
      return static_cast<std::uint64_t>(std::stoull(text));
    case 'f':
      return std::stod(text);
    default:
      return text;
  }
}

Struct struct_of(std::span<const std::string> words) {
  Struct value{words.front()};
  for (const std::string& word : words.subspan(1)) {
    const std::size_t equals = word.find('=');
    value.fields.emplace_back(word.substr(0, equals),
                              scalar_of(word[equals + 1], word.substr(equals + 3)));
  }
  return value;
}

class Driver {
 public:
  std::string obey(const Words& words) {
    const std::string& order = words[0];
    if (order == "connect") {
      connect(words);
    } else if (order == "poll") {
      client_->poll(std::chrono::milliseconds(20));
    } else if (order == "state") {
      return joined(client_->connected(), client_->in_step(), client_->paused(), client_->entity(),
                    client_->replica().tick(), client_->last_command(), client_->durable_command(),
                    client_->confirmed_input_tick(), client_->statistics().desyncs,
                    client_->resume_token());
    } else if (order == "get") {
      return get(std::stoull(words[1]), words[2], words[3]);
    } else if (order == "view") {
      const double side = std::stod(words[2]);
      client_->set_views({{.x = std::stod(words[1]), .width = side, .depth = side}});
    } else if (order == "send") {
      return joined(client_->send(struct_of(std::span(words).subspan(2)), std::stoull(words[1])));
    } else if (order == "pace") {
      return joined(client_->pace_input({struct_of(std::span(words).subspan(1))}));
    } else if (order == "unconfirmed") {
      return unconfirmed();
    } else if (order == "token") {
      client_->set_token(words[1]);
    } else if (order == "leave") {
      client_->leave();
    }
    return "";
  }

 private:
  void connect(const Words& words) {
    std::map<std::string, std::string> given;
    for (const std::string& word : std::span(words).subspan(2)) {
      given[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    Options options = listening();
    if (given.contains("player")) {
      options.join = {{"name", given["player"]}};
    }
    if (given.contains("ca")) {
      options.tls = orrery::protocol::TlsContext::for_client(given["ca"]);
    }
    options.token = given["token"];
    options.world = given["world"];
    options.service = given["service"];
    options.resume = given["resume"];
    client_ = std::make_unique<Client>(Address::parse(words[1]), "driver", options);
  }

  static Options listening() {
    Options options;
    const auto schema = std::make_shared<const orrery::protocol::Schema*>();
    options.on_snapshot = [schema](const Replica& replica) { *schema = &replica.schema(); };
    options.on_entity = {
        [](EntityView entity) { std::cout << "entered" << joined(entity.id()) << '\n'; },
        [schema](EntityView entity, std::size_t component) {
          std::cout << "changed" << joined(entity.id(), (**schema)[component].name) << '\n';
        },
        [](std::uint64_t id) { std::cout << "left" << joined(id) << '\n'; },
        [](std::uint64_t id) { std::cout << "destroyed" << joined(id) << '\n'; }};
    options.on_answer = [](const orrery::protocol::Answer& answer) {
      std::cout << "answer"
                << joined(answer.sequence, static_cast<int>(answer.outcome), answer.tick,
                          answer.entity, answer.reason)
                << '\n';
    };
    options.on_event = [](std::uint64_t tick, const Struct& event) {
      std::cout << "event" << joined(tick, event.name);
      for (const auto& [name, scalar] : event.fields) {
        std::cout << '\t' << name << '=' << text_of(scalar);
      }
      std::cout << '\n';
    };
    return options;
  }

  [[nodiscard]] std::string get(std::uint64_t id, const std::string& component,
                                const std::string& name) const {
    const orrery::protocol::Schema& schema = client_->replica().schema();
    const auto index = orrery::protocol::find_field(schema, component, name);
    const auto entity = client_->replica().find(id);
    const auto word = entity ? entity->word(index) : std::nullopt;
    if (!entity || !index || !word) {
      return "";
    }
    const orrery::protocol::FieldSchema& field = schema[index->component].fields[index->field];
    switch (field.kind) {
      case ValueKind::text:
        return joined(entity->text(index).value_or(""));
      case ValueKind::float32:
      case ValueKind::float64:
        return joined(entity->number(index).value_or(0));
      case ValueKind::signed_integer:
        return joined(*word);
      default:
        return field.name_of(*word).empty() ? joined(static_cast<std::uint64_t>(*word))
                                            : joined(field.name_of(*word));
    }
  }

  [[nodiscard]] std::string unconfirmed() const {
    std::string line;
    for (const SentInput& sent : client_->unconfirmed_inputs()) {
      line += joined(sent.tick) + "=" + text_of(sent.inputs.front().number("x").value_or(0));
    }
    return line;
  }

  std::unique_ptr<Client> client_;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception must fail the test.
int main() {
  Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    Words words;
    std::istringstream parts(line);
    for (std::string word; std::getline(parts, word, '\t');) {
      words.push_back(word);
    }
    try {
      const std::string results = driver.obey(words);
      std::cout << "ok" << results;
    } catch (const std::invalid_argument& error) {
      std::cout << "invalid" << joined(error.what());
    } catch (const ConnectionError& error) {
      std::cout << "ended" << joined(error.what());
    }
    std::cout << '\n' << std::flush;
  }
}
