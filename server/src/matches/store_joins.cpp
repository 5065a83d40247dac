#include "matches/store_joins.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

#include "base/secret.hpp"
#include "base/world_name.hpp"
#include "matches/account_name.hpp"
#include "persistence/parcel_upgrade.hpp"

namespace orrery::server {
namespace {

using protocol::ProtocolError;
using protocol::Reason;

constexpr std::size_t resume_secret_digits = 64;

ProtocolError ended() { return ProtocolError("the match has ended", Reason::no_world); }

bool has_hung_up(const JoinRequest& request) {
  const std::scoped_lock lock(request.inbox->mutex);
  return request.inbox->disconnected;
}

ProtocolError refusal_for(Admission::Outcome outcome) {
  switch (outcome) {
    case Admission::Outcome::no_ticket:
      return ProtocolError("it takes a ticket to join this match: ask for its queue",
                           Reason::refused);
    case Admission::Outcome::bad_ticket:
      return ProtocolError("the ticket has been used, has run out, or is another's",
                           Reason::expired);
    default:
      return nothing_to_resume();
  }
}

}  // namespace

bool StoreJoins::take(JoinRequest& request) {
  const std::string& resume = request.join.resume;
  // One that resumes may be on its way to another world.
  if (closed_ && resume.empty()) {
    throw ended();
  }
  Applicant applicant{.server = context_.cluster->id(),
                      .world = protocol::printable(context_.state->name),
                      .account = request.granted.subject,
                      .needs_ticket = is_match_name(context_.state->name),
                      .keeps_accounts = context_.rules() != nullptr};
  if (applicant.needs_ticket && !request.ticket.empty()) {
    applicant.ticket = sha256_hex(request.ticket);
  }
  for (std::size_t start = 0; start < std::min(resume.size(), 2 * resume_secret_digits);
       start += resume_secret_digits) {
    applicant.secrets.push_back(sha256_hex(resume.substr(start, resume_secret_digits)));
  }
  const bool may_have_a_past =
      applicant.keeps_accounts && (!applicant.account.empty() || !resume.empty());
  if (!may_have_a_past && (!applicant.needs_ticket || !resume.empty())) {
    return false;
  }
  if (!may_have_a_past && applicant.ticket.empty()) {
    throw refusal_for(Admission::Outcome::no_ticket);
  }
  if (!is_account_name(applicant.account)) {
    throw ProtocolError(bad_account_name, Reason::refused);
  }
  if (pending_.size() >= max_waiting) {
    throw ProtocolError("too many are waiting to join", Reason::server_full);
  }
  const auto longest = (2 * context_.cluster->lease_timeout()) + StoreThread::patience;
  pending_.push_back({std::move(request), std::move(applicant), Clock::now() + longest});
  return true;
}

void StoreJoins::serve(TimePoint now) {
  for (auto next = pending_.begin(); next != pending_.end();) {
    bool done = true;
    try {
      done = advance(*next, now);
    } catch (const ProtocolError& error) {
      context_.sessions->send_away(next->request.client, {error.reason(), error.what()});
    } catch (const StoreError&) {
      context_.sessions->send_away(next->request.client,
                                   {Reason::other, std::string(store_is_away)});
    }
    next = done ? pending_.erase(next) : std::next(next);
  }
}

bool StoreJoins::is_on_its_way_out(const Applicant& applicant) const {
  if (!applicant.keeps_accounts) {
    return false;
  }
  return std::ranges::any_of(context_.rules()->ledger().rows, [&](const auto& entry) {
    const LedgerRow& row = entry.second;
    return row.holder == applicant.account ||
           (!row.destination.empty() &&
            std::ranges::any_of(applicant.secrets, [&](const auto& own) {
              return row.secrets.find(own) != std::string::npos;
            }));
  });
}

bool StoreJoins::advance(Pending& pending, TimePoint now) {
  const Applicant& applicant = pending.applicant;
  if (pending.answer.valid()) {
    if (!is_ready(pending.answer)) {
      return false;
    }
    asking_.erase(applicant.account);
    pending.ask_at = now + MatchContext::retry;
    const Answer answer = pending.answer.get();
    const bool done = conclude(pending, answer.admission);
    context_.state->match.players = context_.sessions->players();
    return done;
  }
  if (now < pending.ask_at || asking_.contains(applicant.account)) {
    return false;
  }
  if (has_hung_up(pending.request)) {
    return true;
  }
  if (closed_ && applicant.secrets.empty()) {
    throw ended();
  }
  if (context_.sessions->knows(pending.request)) {
    context_.sessions->admit(pending.request);
    return true;
  }
  if (now >= pending.give_up_at || !context_.cluster->store().up()) {
    throw StoreError("it is too slow");
  }
  pending.ask_at = now + MatchContext::retry;
  if (!is_on_its_way_out(applicant)) {
    if (!applicant.account.empty()) {
      asking_.insert(applicant.account);
    }
    pending.answer =
        context_.cluster->store().ask([applicant, patience = context_.cluster->lease_timeout(),
                                       seats = context_.state->match.held_seats](Database& store) {
          Answer answer{admit(store, applicant, patience)};
          if (answer.admission.outcome == Admission::Outcome::granted) {
            answer.seat = std::make_unique<HeldSeat>(seats);
          }
          return answer;
        });
  }
  return false;
}

bool StoreJoins::conclude(Pending& pending, const Admission& admission) {
  switch (admission.outcome) {
    case Admission::Outcome::wait:
      return false;
    case Admission::Outcome::elsewhere:
      context_.sessions->send_away(pending.request.client,
                                   {Reason::moved, "the player is in another world",
                                    context_.cluster->route_to(admission.elsewhere)});
      return true;
    case Admission::Outcome::granted:
      break;
    default:
      throw refusal_for(admission.outcome);
  }
  try {
    let_in(pending, admission);
  } catch (const ProtocolError&) {
    if (admission.lease) {
      context_.cluster->store().ask(
          [lease = *admission.lease](Database& store) { drop_lease(store, lease); });
    }
    throw;
  }
  return true;
}

void StoreJoins::let_in(Pending& pending, const Admission& admission) {
  if (closed_ || has_hung_up(pending.request)) {
    throw ended();
  }
  if (!admission.lease) {
    context_.sessions->admit(pending.request);
    return;
  }
  Entry arrival{.kind = Entry::Kind::arrive,
                .lease = {admission.lease->holder, admission.lease->fence}};
  if (admission.traveller) {
    arrival.sequence = admission.traveller->last_command;
    arrival.lease.origin = admission.traveller->origin;
  }
  try {
    arrival.lease.parcels = parcels_of(admission);
  } catch (const std::runtime_error& error) {
    // Letting it in without would overwrite what is stored.
    context_.log->warn(fmt::format("{} is not let in, because of what the store has for it: {}",
                                   admission.lease->holder, error.what()));
    throw ProtocolError("this server cannot read the player's saved data", Reason::refused);
  }
  context_.sessions->admit(pending.request, &arrival);
}

std::vector<std::string> StoreJoins::parcels_of(const Admission& admission) {
  Losses losses(drops_);
  std::vector<std::string> parcels;
  std::vector<std::string> strangers;
  if (admission.traveller) {
    parcels.push_back(encode_parcel(
        upgrade_parcel(admission.traveller->parcel, *context_.simulation, losses, strangers)));
  }
  std::vector<std::string> lines;
  lines.reserve(strangers.size());
  for (const std::string& name : strangers) {
    lines.push_back("players that arrive leave their " + name + " behind: this world has none");
  }
  // A row under an old name is still there once its successor has been saved, and is passed over.
  const auto is_stored = [&](const std::string& name) {
    return std::ranges::count(admission.profile, name, &ProfileComponent::name) != 0;
  };
  for (const ProfileComponent& stored : admission.profile) {
    Losses own(drops_);
    const Parcel parcel = upgrade_parcel(stored.parcel, *context_.simulation, own, strangers);
    const std::string name = parcel.types.empty() ? stored.name : parcel.types.front().name;
    if (std::ranges::count(context_.rules()->profile(), name, &ComponentType::name) != 0 &&
        (name == stored.name || !is_stored(name))) {
      std::ranges::move(own.settle(), std::back_inserter(lines));
      parcels.push_back(encode_parcel(parcel));
    }
  }
  std::ranges::move(losses.settle(), std::back_inserter(lines));
  for (const std::string& line : lines) {
    if (warnings_.insert(line).second) {
      context_.log->warn(line);
    }
  }
  return parcels;
}

}  // namespace orrery::server
