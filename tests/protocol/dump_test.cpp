#include <cmath>

#include <gtest/gtest.h>

#include <orrery/protocol/dump.hpp>
#include <orrery/protocol/quantise.hpp>

#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

TEST(Dump, EachKindOfFieldHasItsJsonForm) {
  const FieldSchema real{"f", ValueKind::float32};
  const Schema schema{{"Tag\"", {}},
                      {"Nest", {{"a.b.x"}, {"a.b.y"}, {"a.z"}, {"c.x"}}},
                      {"Mix",
                       {{"on", ValueKind::boolean},
                        {"to", ValueKind::entity},
                        {"big", ValueKind::unsigned_integer},
                        {"kind", ValueKind::signed_integer, 0, {{"one", 1}}},
                        real,
                        {"q", ValueKind::float32, 0.001}}}};
  const Scratch scratch;
  DumpWriter writer(scratch.path("dump"), schema);
  writer.tick(7);
  writer.entity(4294967308);
  writer.component(0, {});
  writer.component(1, std::vector<Word>{1, 2, 3, -4});
  writer.entity(2);
  writer.component(2, std::vector<Word>{1, 5, -1, 1, quantise(0.1F, real), 1234});
  writer.entity(3);
  writer.component(2, std::vector<Word>{0, 0, 0, 2, quantise(NAN, real), 0});
  writer.close();
  EXPECT_EQ(scratch.read("dump"), R"({"tick": 7}
{"id": "4294967308", "Tag\"": {}, "Nest": {"a": {"b": {"x": 1, "y": 2}, "z": 3}, "c": {"x": -4}}}
{"id": "2", "Mix": {"on": true, "to": "5", "big": 18446744073709551615, "kind": "one", "f": 0.1, "q": 1.234}}
{"id": "3", "Mix": {"on": false, "to": null, "big": 0, "kind": 2, "f": "nan", "q": 0}}
)");
}

TEST(Dump, ArraysStringsBuffersAndDisabledComponentsHaveTheirJsonForms) {
  const FieldSchema text{"name", ValueKind::text};
  const Schema schema{
      {"Grid", {{"at[0][0]"}, {"at[0][1]"}, {"at[1][0]"}, {"to[0].x"}, {"to[1].x"}}},
      {"Label", {text, text, {"after"}}},
      {.name = "Path", .fields = {{"x"}, {"y"}}, .buffer = true}};
  const Scratch scratch;
  DumpWriter writer(scratch.path("dump"), schema);
  writer.tick(0);
  writer.entity(1);
  writer.component(0, std::vector<Word>{1, 2, 3, 4, 5}, false);
  writer.component(2, {}, false);
  writer.entity(2);
  writer.component(1, std::vector<Word>{0x6867666564636261, 0x780022, 9});
  writer.component(2, std::vector<Word>{1, 2, 3, 4});
  writer.close();
  EXPECT_EQ(scratch.read("dump"), R"({"tick": 0}
{"id": "1", "Grid": {"at": [[1, 2], [3]], "to": [{"x": 4}, {"x": 5}]}, "Path": [], "disabled": ["Grid", "Path"]}
{"id": "2", "Label": {"name": "abcdefgh\"", "after": 9}, "Path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]}
)");
}

TEST(Dump, AFileThatCannotBeWrittenIsNamed) {
  const Scratch scratch;
  EXPECT_THROWS(DumpWriter(scratch.path("no/folder"), {}), "no/folder: No such file");
  DumpWriter full("/dev/full", {});
  full.tick(0);
  EXPECT_THROWS(full.close(), "cannot write /dev/full: No space left");
}

}  // namespace
}  // namespace orrery::test
