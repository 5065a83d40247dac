#include "players/lobby.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

std::vector<Arrival> Lobby::take_arrivals(std::size_t most) {
  std::vector<Arrival> taken;
  const std::scoped_lock lock(mutex_);
  for (; taken.size() < most && !arrivals_.empty(); arrivals_.pop_front()) {
    taken.push_back(std::move(arrivals_.front()));
  }
  return taken;
}

void Lobby::post(std::vector<Delivery> deliveries) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(deliveries));
}

bool Lobby::arrive(Arrival arrival) {
  const std::scoped_lock lock(mutex_);
  if (arrivals_.size() >= max_arrivals) {
    return false;
  }
  arrivals_.push_back(std::move(arrival));
  return true;
}

void Lobby::collect() {
  std::vector<std::vector<Delivery>> posted;
  {
    const std::scoped_lock lock(mutex_);
    posted.swap(posted_);
  }
  for (std::vector<Delivery>& deliveries : posted) {
    for (Delivery& delivery : deliveries) {
      const auto found = mail_.find(delivery.client);
      if (found == mail_.end() || found->second.goodbye) {
        continue;
      }
      Mail& mail = found->second;
      mail.admitted |= delivery.admits;
      mail.goodbye = std::move(delivery.goodbye);
      if (delivery.frames) {
        mail.bytes += delivery.frames->size();
        mail.frames.push_back(std::move(delivery.frames));
      }
      if (mail.bytes > mail.limit) {
        mail.frames.clear();
        mail.goodbye = {protocol::Reason::not_reading,
                        "over " + std::to_string(mail.limit >> 20) + " MiB of events were waiting"};
      }
    }
  }
}

}  // namespace orrery::server
