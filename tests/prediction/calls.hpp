// What a client passes to its predictor during a match, in order.
#pragma once

#include <variant>

#include "prediction/match.hpp"

namespace orrery::test {

struct Calls {
  using Call = std::variant<protocol::Prediction, protocol::Input>;

  /// It must outlive the match's last run, and the match must keep to one connection.
  void listen_to(Match& match) {
    match.on_received = [this](protocol::Bytes bytes) {
      while (!bytes.empty()) {
        if (down_.read(bytes)) {
          add(protocol::decode_server_message(down_.payload()));
        }
      }
    };
    match.on_sent = [this](protocol::Bytes bytes) {
      while (!bytes.empty()) {
        if (!up_.read(bytes)) {
          continue;
        }
        const protocol::ClientMessage message = protocol::decode_client_message(up_.payload());
        if (const auto* input = std::get_if<protocol::Input>(&message)) {
          calls.emplace_back(*input);
        }
      }
    };
  }

  /// Starts a predictor, and gives it the asset.
  void start(client::LoadedPredictor& predictor) const {
    predictor.start(welcome);
    client::Downloads downloads(asset.size());
    predictor.fetch_assets(downloads, welcome);
    std::vector<std::byte> request;
    downloads.write(request);
    if (!request.empty()) {
      downloads.add({welcome.assets.at(0).sha256, false, 0, asset, true});
      predictor.fetch_assets(downloads, welcome);
    }
  }

  protocol::Welcome welcome;
  std::vector<std::byte> asset;
  std::vector<Call> calls;

 private:
  void add(const protocol::ServerMessage& message) {
    if (const auto* greeting = std::get_if<protocol::Welcome>(&message)) {
      welcome = *greeting;
    } else if (const auto* piece = std::get_if<protocol::AssetPiece>(&message)) {
      asset.insert(asset.end(), piece->bytes.begin(), piece->bytes.end());
    } else if (const auto* prediction = std::get_if<protocol::Prediction>(&message)) {
      calls.emplace_back(*prediction);
    }
  }

  protocol::FrameReader down_{protocol::max_server_payload};
  protocol::FrameReader up_{protocol::max_client_payload};
};

}  // namespace orrery::test
