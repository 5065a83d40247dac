#include <algorithm>
#include <array>
#include <climits>
#include <stdexcept>
#include <utility>

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>

#include <orrery/protocol/dtls.hpp>

namespace orrery::protocol {
namespace {

using DtlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;
using DtlsHandle = std::unique_ptr<SSL, decltype(&SSL_free)>;
using Cookie = std::array<unsigned char, 16>;

DtlsContext make_dtls_context(const SSL_METHOD* method) {
  DtlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  // A key serves one connection and is then forgotten, so a key exchange would add only cost.
  if (!context || SSL_CTX_set_cipher_list(context.get(), "PSK-AES128-GCM-SHA256") != 1) {
    ERR_clear_error();
    throw std::runtime_error("cannot set up DTLS: OpenSSL lacks PSK-AES128-GCM-SHA256");
  }
  SSL_CTX_set_min_proto_version(context.get(), DTLS1_2_VERSION);
  SSL_CTX_set_max_proto_version(context.get(), DTLS1_2_VERSION);
  SSL_CTX_set_options(context.get(),
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_NO_QUERY_MTU);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_max_send_fragment(context.get(), max_packet_bytes);
  return context;
}

DtlsHandle make_dtls_handle(SSL_CTX* context) {
  DtlsHandle ssl(SSL_new(context), SSL_free);
  if (!ssl) {
    throw std::bad_alloc();
  }
  SSL_set_bio(ssl.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_mtu(ssl.get(), max_packet_bytes);
  // OpenSSL would repeat flights by the real clock, which is the caller's business.
  DTLS_set_timer_cb(ssl.get(), [](SSL*, unsigned) -> unsigned { return INT_MAX; });
  return ssl;
}

/// What OpenSSL has left of the last packet must not run into this one.
void feed_packet(SSL* ssl, Bytes packet) {
  ERR_clear_error();
  BIO* bio = SSL_get_rbio(ssl);
  BIO_ctrl(bio, BIO_CTRL_RESET, 0, nullptr);
  BIO_write(bio, packet.data(), static_cast<int>(packet.size()));
}

Packet take_packet(SSL* ssl) {
  BIO* bio = SSL_get_wbio(ssl);
  Packet packet(BIO_ctrl_pending(bio));
  if (!packet.empty()) {
    BIO_read(bio, packet.data(), static_cast<int>(packet.size()));
  }
  return packet;
}

/// OpenSSL takes a size of 0 for a refusal.
unsigned copy_key(const std::string& key, unsigned char* out, unsigned room) {
  if (key.size() > room) {
    return 0;
  }
  std::ranges::copy(key, out);
  return static_cast<unsigned>(key.size());
}

}  // namespace

PacketKind kind_of(Bytes packet) {
  if (packet.size() <= DTLS1_RT_HEADER_LENGTH || packet.size() > max_packet_bytes) {
    return PacketKind::junk;
  }
  const auto at = [&](std::size_t place) { return std::to_integer<std::size_t>(packet[place]); };
  const std::size_t epoch = (at(3) << 8) | at(4);
  const std::size_t record_bytes = DTLS1_RT_HEADER_LENGTH + ((at(11) << 8) | at(12));
  if (at(1) != DTLS1_VERSION_MAJOR || record_bytes > packet.size()) {
    return PacketKind::junk;
  }
  if (at(0) == SSL3_RT_APPLICATION_DATA) {
    // OpenSSL ends the association over a record that is too short for its nonce and its tag.
    const bool fits =
        record_bytes == packet.size() && record_bytes > max_packet_bytes - max_datagram_bytes;
    return epoch == 1 && fits ? PacketKind::data : PacketKind::junk;
  }
  if (at(0) == SSL3_RT_HANDSHAKE && epoch == 0 &&
      at(DTLS1_RT_HEADER_LENGTH) == SSL3_MT_CLIENT_HELLO) {
    return PacketKind::client_hello;
  }
  const bool shakes = at(0) == SSL3_RT_HANDSHAKE || at(0) == SSL3_RT_CHANGE_CIPHER_SPEC;
  return shakes ? PacketKind::handshake : PacketKind::junk;
}

struct DtlsStream::State {
  explicit State(DtlsHandle handle) : ssl(std::move(handle)) { SSL_set_app_data(ssl.get(), this); }

  static State& of(SSL* own) { return *static_cast<State*>(SSL_get_app_data(own)); }

  static SSL_CTX* client_context() {
    static const DtlsContext context = [] {
      DtlsContext made = make_dtls_context(DTLS_client_method());
      SSL_CTX_set_psk_client_callback(made.get(), give_key);
      return made;
    }();
    return context.get();
  }

  static unsigned give_key(SSL* own, const char* /*hint*/, char* identity, unsigned identity_room,
                           unsigned char* key, unsigned key_room) {
    const DatagramOffer& given = of(own).offer;
    if (given.identity.size() >= identity_room) {
      return 0;
    }
    *std::ranges::copy(given.identity, identity).out = '\0';
    return copy_key(given.key, key, key_room);
  }

  /// Returns whether there is a new flight.
  bool advance() {
    ERR_clear_error();
    const int result = SSL_do_handshake(ssl.get());
    established = result == 1;
    failed = !established && SSL_get_error(ssl.get(), result) != SSL_ERROR_WANT_READ;
    ERR_clear_error();
    Packet output = take_packet(ssl.get());
    if (failed || output.empty() || output.size() > max_packet_bytes) {
      return false;
    }
    flight = std::move(output);
    return true;
  }

  DtlsHandle ssl;
  /// A server's has only the identity.
  DatagramOffer offer;
  Packet flight;
  bool established = false;
  bool failed = false;
};

DtlsStream::DtlsStream(const DatagramOffer& offer)
    : DtlsStream(std::make_unique<State>(make_dtls_handle(State::client_context()))) {
  state_->offer = offer;
  SSL_set_connect_state(state_->ssl.get());
  state_->advance();
}

DtlsStream::DtlsStream(std::unique_ptr<State> state) : state_(std::move(state)) {}
DtlsStream::DtlsStream(DtlsStream&&) noexcept = default;
DtlsStream& DtlsStream::operator=(DtlsStream&&) noexcept = default;
DtlsStream::~DtlsStream() = default;

bool DtlsStream::shake_hands(Bytes packet) {
  if (established() || failed()) {
    return false;
  }
  feed_packet(state_->ssl.get(), packet);
  return state_->advance();
}

Bytes DtlsStream::flight() const { return state_->flight; }

bool DtlsStream::established() const { return state_->established; }

bool DtlsStream::failed() const { return state_->failed; }

const std::string& DtlsStream::identity() const { return state_->offer.identity; }

Packet DtlsStream::seal(Bytes datagram) {
  SSL* ssl = state_->ssl.get();
  const bool written = datagram.size() <= max_datagram_bytes &&
                       SSL_write(ssl, datagram.data(), static_cast<int>(datagram.size())) > 0;
  Packet packet = take_packet(ssl);
  if (!written) {
    ERR_clear_error();
    packet.clear();
  }
  return packet;
}

std::optional<std::vector<std::byte>> DtlsStream::open(Bytes packet) {
  if (kind_of(packet) != PacketKind::data) {
    return std::nullopt;
  }
  SSL* ssl = state_->ssl.get();
  feed_packet(ssl, packet);
  std::vector<std::byte> datagram(packet.size());
  const int size = SSL_read(ssl, datagram.data(), static_cast<int>(datagram.size()));
  if (size <= 0) {
    ERR_clear_error();
    return std::nullopt;
  }
  datagram.resize(static_cast<std::size_t>(size));
  return datagram;
}

struct DtlsListener::State {
  static State& of(SSL* ssl) {
    return *static_cast<State*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  }

  [[nodiscard]] Cookie cookie_for(std::uint64_t when) const {
    std::vector<std::byte> text(sender.begin(), sender.end());
    std::ranges::copy(std::as_bytes(std::span(&when, 1)), std::back_inserter(text));
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
             reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
             nullptr) == nullptr) {
      // One that nobody can show is better than one that anybody can.
      RAND_bytes(digest.data(), static_cast<int>(digest.size()));
    }
    Cookie cookie{};
    std::copy_n(digest.begin(), cookie.size(), cookie.begin());
    return cookie;
  }

  static int make_cookie(SSL* ssl, unsigned char* out, unsigned* size) {
    const Cookie cookie = of(ssl).cookie_for(of(ssl).period);
    std::ranges::copy(cookie, out);
    *size = cookie.size();
    return 1;
  }

  static int check_cookie(SSL* ssl, const unsigned char* shown, unsigned size) {
    const auto is_from = [&](std::uint64_t when) {
      const Cookie cookie = of(ssl).cookie_for(when);
      return size == cookie.size() && CRYPTO_memcmp(shown, cookie.data(), size) == 0;
    };
    return is_from(of(ssl).period) || is_from(of(ssl).period - 1) ? 1 : 0;
  }

  static unsigned look_up_key(SSL* ssl, const char* identity, unsigned char* key, unsigned room) {
    std::string& named = DtlsStream::State::of(ssl).offer.identity;
    named = identity != nullptr ? identity : "";
    return copy_key(of(ssl).find_key(named), key, room);
  }

  KeyFinder find_key;
  std::array<unsigned char, 32> secret{};
  DtlsContext context = make_dtls_context(DTLS_server_method());
  /// It serves every stranger, until one shows a cookie and takes it along.
  DtlsHandle spare{nullptr, SSL_free};
  // Of the packet that is being answered.
  std::vector<std::byte> sender{};
  std::uint64_t period = 0;
};

DtlsListener::DtlsListener(KeyFinder find_key)
    : state_(std::make_unique<State>(State{std::move(find_key)})) {
  if (RAND_bytes(state_->secret.data(), static_cast<int>(state_->secret.size())) != 1) {
    throw std::runtime_error("cannot set up DTLS: there are no random numbers");
  }
  SSL_CTX* context = state_->context.get();
  SSL_CTX_set_app_data(context, state_.get());
  SSL_CTX_set_cookie_generate_cb(context, State::make_cookie);
  SSL_CTX_set_cookie_verify_cb(context, State::check_cookie);
  SSL_CTX_set_psk_server_callback(context, State::look_up_key);
}

DtlsListener::~DtlsListener() = default;

DtlsListener::Answer DtlsListener::answer(Bytes packet, Bytes sender, std::uint64_t period) {
  state_->sender.assign(sender.begin(), sender.end());
  state_->period = period;
  if (!state_->spare) {
    state_->spare = make_dtls_handle(state_->context.get());
  }
  SSL* ssl = state_->spare.get();
  feed_packet(ssl, packet);
  const std::unique_ptr<BIO_ADDR, decltype(&BIO_ADDR_free)> unused(BIO_ADDR_new(), BIO_ADDR_free);
  const int result = unused ? DTLSv1_listen(ssl, unused.get()) : -1;
  ERR_clear_error();
  if (result != 1) {
    Packet cookie = take_packet(ssl);
    if (result < 0) {
      state_->spare.reset();
    }
    return {cookie.size() <= packet.size() ? std::move(cookie) : Packet()};
  }
  auto stream = std::make_unique<DtlsStream::State>(std::move(state_->spare));
  if (!stream->advance()) {
    return {};
  }
  Packet reply = stream->flight;
  return {std::move(reply), DtlsStream(std::move(stream))};
}

}  // namespace orrery::protocol
