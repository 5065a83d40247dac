// What the UDP port does with handshakes, and with packets from those who have no key.
#include "network/datagram_router.hpp"

#include <gtest/gtest.h>

#include <orrery/ecs/random.hpp>

#include "support/frames.hpp"

namespace orrery::test {
namespace {

using protocol::DtlsStream;
using protocol::Packet;
using server::DatagramRouter;

class UdpPort : public testing::Test {
 protected:
  /// Gives the answer, if there is one.
  Packet ask(protocol::Bytes packet, unsigned port = 1) {
    reply.clear();
    router.receive(packet, {{static_cast<std::byte>(port), static_cast<std::byte>(port >> 8)}},
                   now);
    return reply;
  }

  DtlsStream shake_hands(const protocol::DatagramOffer& offer, int flights = 3, unsigned port = 1) {
    DtlsStream stream(offer);
    for (int flight = 0; flight < flights; ++flight) {
      stream.shake_hands(ask(stream.flight(), port));
    }
    return stream;
  }

  server::TimePoint now;
  Packet reply;
  std::atomic<std::uint64_t> refused{0};
  DatagramRouter router{[this](protocol::Bytes packet, const server::DatagramPath& /*to*/) {
                          reply.assign(packet.begin(), packet.end());
                        },
                        refused};
  std::shared_ptr<server::DatagramLane> lane = router.open_lane([] {});
};

TEST_F(UdpPort, AnUnprovenAddressGetsOnlyASmallCookieAndIsNotRemembered) {
  const auto expect_only_a_cookie = [this](protocol::Bytes request, unsigned port) {
    constexpr std::byte hello_verify_request{3};
    const Packet answer = ask(request, port);
    EXPECT_EQ(answer.at(13), hello_verify_request);
    EXPECT_LE(answer.size(), request.size());
    EXPECT_EQ(router.handshakes(), 0U);
  };
  expect_only_a_cookie(DtlsStream(lane->offer()).flight(), 1);
  const DtlsStream with_cookie = shake_hands(lane->offer(), 1);
  expect_only_a_cookie(with_cookie.flight(), 2);
  now += 2 * DatagramRouter::cookie_period;
  expect_only_a_cookie(with_cookie.flight(), 1);
}

TEST_F(UdpPort, NoDamagedHelloGetsMoreBytesThanItHas) {
  const DtlsStream stream(lane->offer());
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    now += std::chrono::milliseconds(1);
    Packet packet(stream.flight().begin(), stream.flight().end());
    packet[random.below(static_cast<std::uint32_t>(packet.size()))] =
        static_cast<std::byte>(random.bits());
    packet.resize(round % 2 == 0 ? packet.size() : random.below(1300));
    ASSERT_LE(ask(packet).size(), packet.size());
  }
  EXPECT_EQ(router.handshakes(), 0U);
  EXPECT_GT(refused, 0U);
  EXPECT_TRUE(shake_hands(lane->offer()).established());
}

TEST_F(UdpPort, OnlyTheKeyOfALaneThatIsKeptOpensIt) {
  const protocol::DatagramOffer offer = lane->offer();
  EXPECT_FALSE(shake_hands({offer.identity, std::string(32, 'x')}).established());
  EXPECT_FALSE(shake_hands({"nobody", offer.key}).established());
  EXPECT_EQ(lane->send(bytes_of("secret")), 0U);
  EXPECT_TRUE(shake_hands(offer).established());
  lane.reset();
  EXPECT_FALSE(shake_hands(offer).established());
}

TEST_F(UdpPort, ALostFlightIsSentAgain) {
  DtlsStream stream(lane->offer());
  for (int flight = 0; flight < 3; ++flight) {
    ask(stream.flight());
    stream.shake_hands(ask(stream.flight()));
  }
  EXPECT_TRUE(stream.established());
}

TEST_F(UdpPort, APacketCountsOnceAndOnlyUnchangedAndFromItsOwnAddress) {
  DtlsStream stream = shake_hands(lane->offer());
  const Packet packet = stream.seal(std::vector<std::byte>(protocol::max_datagram_bytes));
  EXPECT_EQ(packet.size(), protocol::max_packet_bytes);
  for (std::size_t place = 0; place < packet.size(); ++place) {
    Packet damaged = packet;
    damaged[place] ^= std::byte{1};
    ask(damaged);
  }
  ask(packet, 2);
  EXPECT_EQ(lane->take().size(), 0U);
  ask(packet);
  ask(packet);
  EXPECT_EQ(lane->take().size(), 1U);

  for (int count = 0; count < 100; ++count) {
    ask(stream.seal(bytes_of("more")));
  }
  EXPECT_EQ(lane->take().size(), server::DatagramLane::max_waiting);
}

TEST_F(UdpPort, AForgedRecordOfAnyLengthLeavesTheLaneAsItWas) {
  DtlsStream stream = shake_hands(lane->offer());
  constexpr std::size_t header_bytes = 13;
  for (std::size_t length = 0; length < 40; ++length) {
    Packet forged = stream.seal(bytes_of("lost"));
    forged.resize(header_bytes);
    forged.back() = static_cast<std::byte>(length);
    forged.resize(header_bytes + length);
    ask(forged);
    ask(stream.seal(bytes_of("x")));
    EXPECT_EQ(lane->take().size(), 1U) << length;
  }
}

TEST_F(UdpPort, ManyHandshakesTakeBoundedTimeAndMemoryAndDisturbNoClient) {
  DtlsStream client = shake_hands(lane->offer());
  const DtlsStream stranger(lane->offer());
  int answered = 0;
  for (unsigned port = 2; port < 2000; ++port) {
    answered += ask(stranger.flight(), port).empty() ? 0 : 1;
  }
  EXPECT_LE(answered, DatagramRouter::handshake_packets_per_second / 10);
  ask(client.seal(bytes_of("input")));
  EXPECT_EQ(lane->take().size(), 1U);

  for (unsigned port = 2; port < DatagramRouter::max_handshakes + 20; ++port) {
    now += std::chrono::milliseconds(1);
    shake_hands(lane->offer(), 2, port);
  }
  EXPECT_EQ(router.handshakes(), DatagramRouter::max_handshakes);
  router.sweep(now + DatagramRouter::handshake_timeout);
  EXPECT_EQ(router.handshakes(), 0U);
}

}  // namespace
}  // namespace orrery::test
