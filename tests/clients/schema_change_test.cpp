// A server that comes back with other components and commands.
#include <gmock/gmock.h>

#include <orrery/client/component_reader.hpp>

#include "session.hpp"
#include "support/test_stream.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using testing::ElementsAre;

class SchemaChange : public testing::Test {
 protected:
  void receive(const Frame& frame) { session.receive(frame, {}); }

  void come_back(const Schema& schema, const std::vector<StructSchema>& structs = {}) {
    session.restart();
    receive(encode(Welcome{.tick_rate = 60, .schema = schema, .structs = structs}));
    receive(encode(Admitted{.entity = 1, .resume = "secret"}));
  }

  /// Gives an entity that has the schema's last component.
  client::EntityView come_back_with(const Schema& schema, const std::vector<Word>& words) {
    come_back(schema);
    TestStream stream(schema, 1);
    stream.set(stream.enter(1), schema.size() - 1, words);
    receive(encode(Snapshot{3, 1}));
    receive(stream.keyframe(3));
    return session.replica().find(1).value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  std::vector<Value> commands_sent() {
    const std::vector<std::byte> output = session.take_output();
    std::vector<Value> values;
    FrameReader reader(max_client_payload);
    for (Bytes rest = output; !rest.empty() && reader.read(rest);) {
      const auto message = decode_client_message(reader.payload());
      if (const auto* batch = std::get_if<protocol::Commands>(&message)) {
        values.insert(values.end(), batch->values.begin(), batch->values.end());
      }
    }
    return values;
  }

  std::vector<Answer> answers;
  client::Session session{
      "test", {.resume = "secret", .max_memory = 1 << 20, .on_answer = [this](const Answer& own) {
                 answers.push_back(own);
               }}};
};

TEST_F(SchemaChange, NumbersNamesAndReadersFromBeforeItKeepTheirMeaning) {
  struct Score {
    int lives = -1;
    int points = -1;
  };
  come_back({{"Gone", {}}, {"Score", {{"lives"}, {"points"}}}});
  const Schema& schema = session.replica().schema();
  const char* name = schema[1].name.c_str();
  const auto reader = client::ComponentReader<Score>(schema, "Score")
                          .field("lives", &Score::lives)
                          .field("points", &Score::points);

  const client::EntityView entity =
      come_back_with({{"Armour", {}}, {"Boots", {}}, {"Score", {{"points"}, {"bonus"}}}}, {5, 7});
  EXPECT_STREQ(name, "Score");
  EXPECT_FALSE(entity.has(0));
  EXPECT_EQ(entity.word(FieldIndex{1, 0}), std::nullopt);
  EXPECT_EQ(entity.word(FieldIndex{1, 1}), 5);
  EXPECT_EQ(entity.number("Score", "bonus"), 7);
  EXPECT_THAT(std::vector(entity.words(1).begin(), entity.words(1).end()), ElementsAre(0, 5, 7));
  EXPECT_EQ(reader.read(entity).value_or(Score{0, 0}).lives, -1);
  EXPECT_EQ(reader.read(entity).value_or(Score{}).points, 5);
  EXPECT_EQ(session.server().schema, schema);
}

TEST_F(SchemaChange, ATextThatHasGrownAndANumberOfAnotherKindAreReadWhole) {
  const FieldSchema text{"name", ValueKind::text};
  come_back({{"Badge", {text, {"rank"}}}});
  const client::EntityView entity =
      come_back_with({{"Badge", {text, text, {"rank", ValueKind::float32, 0.5}}}},
                     {0x6161'6161'6161'6161, 'b', 3});
  EXPECT_EQ(entity.text(FieldIndex{0, 0}), "aaaaaaaab");
  EXPECT_EQ(entity.number(FieldIndex{0, 1}), 1.5);
}

TEST_F(SchemaChange, AServerCannotUseItToFillTheClientsMemory) {
  const auto flip_for_ever = [this] {
    for (int turn = 0; turn < 100'000; ++turn) {
      come_back({{"Score", {{turn % 2 == 0 ? "this" : "that"}}}});
    }
  };
  EXPECT_THROWS(flip_for_ever(), "limit");
}

TEST_F(SchemaChange, CommandsThatWaitAreSentByTheirNamesOrRejectedInTheirTurn) {
  come_back({}, {{"Earn", Use::command, {{"points"}, {"unused"}}, {0, 4}},
                 {"Quit", Use::command, {}, {}}});
  session.participant().send({"Quit"});
  session.participant().send({"Earn", {{"points", std::int64_t{9}}}});
  come_back(
      {}, {{"Arm", Use::command, {}, {}}, {"Earn", Use::command, {{"times"}, {"points"}}, {1, 0}}});
  const std::vector<Value> sent = commands_sent();
  ASSERT_EQ(sent.size(), 2U);
  EXPECT_GT(sent[0].type, 1) << "it must not pass for another command";
  EXPECT_EQ(sent[1].type, 1);
  EXPECT_THAT(sent[1].words, ElementsAre(1, 9));

  receive(encode(Answers{{{1, Outcome::rejected}, {2}}}));
  ASSERT_EQ(answers.size(), 2U);
  EXPECT_THAT(answers[0].reason, testing::HasSubstr("no command named 'Quit'"));
  EXPECT_EQ(session.participant().unanswered(), 0U);
}

TEST(Reloading, ASpectatorWaitsOnlyForAServerThatSaysItWillBeBack) {
  client::Session session("test", {});
  EXPECT_THROWS(session.receive(encode(Goodbye{Reason::shutting_down, "bye"}), {}), "bye");
  EXPECT_EQ(session.retry_for().count(), 0);
  session.restart();
  EXPECT_THROWS(session.receive(encode(Goodbye{Reason::reloading, "soon"}), {}), "soon");
  EXPECT_EQ(session.retry_for(), client::Session::time_to_reload);
  session.restart();
  session.receive(encode(Welcome{.tick_rate = 60}), {});
  session.receive(encode(Snapshot{3}), {});
  EXPECT_EQ(session.retry_for().count(), 0);
}

}  // namespace
}  // namespace orrery::test
