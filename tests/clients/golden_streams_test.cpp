// The golden streams, which the clients in other languages decode too.
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "session.hpp"
#include "support/frames.hpp"
#include "support/scratch.hpp"

namespace orrery::test {
namespace {

using nlohmann::json;

std::string golden_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(ORRERY_GOLDEN_STREAMS "/" + name, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<json> json_lines(const std::string& text) {
  std::vector<json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(json::parse(line));
  }
  return lines;
}

json line_of(const protocol::Answer& answer) {
  const std::array outcomes{"accepted", "rejected", "duplicate"};
  return {{"answer", answer.sequence},
          {"tick", answer.tick},
          {"outcome", outcomes.at(static_cast<std::size_t>(answer.outcome))},
          {"entity", answer.entity != 0 ? json(std::to_string(answer.entity)) : json()},
          {"reason", answer.reason}};
}

json line_of(std::uint64_t tick, const protocol::Struct& event) {
  json fields;
  for (const auto& [name, scalar] : event.fields) {
    const std::optional<std::uint64_t> id = event.id(name);
    fields[name] = id ? json(std::to_string(*id))
                      : std::visit([](const auto& value) { return json(value); }, scalar);
  }
  return {{"event", event.name}, {"tick", tick}, {"fields", fields}};
}

class GoldenStream : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Encodings, GoldenStream, testing::Values("plain", "packed", "compact"));

TEST_P(GoldenStream, ItDecodesToTheRecordedStateAnswersAndEvents) {
  std::vector<json> heard;
  client::Session session(
      "test",
      {.join = protocol::Fields(),
       .on_answer = [&](const protocol::Answer& answer) { heard.push_back(line_of(answer)); },
       .on_event = [&](std::uint64_t tick,
                       const protocol::Struct& event) { heard.push_back(line_of(tick, event)); }});
  const std::string stream = golden_file("zoo." + GetParam() + ".bin");
  protocol::Bytes rest = bytes_of(stream);
  for (; !rest.empty() && !session.ready(); rest = rest.subspan(1)) {
    session.receive(rest.first(1), {});
  }
  for (const char* name : {"emu", "lion", "yak"}) {
    session.participant().send({"Adopt", {{"name", name}}}, 0);
  }
  EXPECT_FALSE(session.take_output().empty());
  try {
    session.receive(rest, {});
    ADD_FAILURE() << "there was no goodbye";
  } catch (const protocol::ProtocolError& goodbye) {
    EXPECT_EQ(goodbye.reason(), protocol::Reason::shutting_down) << goodbye.what();
  }

  const Scratch scratch;
  session.replica().dump(scratch.path("dump"));
  EXPECT_EQ(json_lines(scratch.read("dump")), json_lines(golden_file("zoo.jsonl")));
  EXPECT_EQ(heard, json_lines(golden_file("zoo.heard.jsonl")));
  EXPECT_EQ(session.statistics().desyncs, 0U);
}

}  // namespace
}  // namespace orrery::test
