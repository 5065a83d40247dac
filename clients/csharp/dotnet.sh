# shellcheck shell=bash
# Source it from the checkout's root. It sets $dotnet, and keeps that program off the network and
# from leaving servers running.
dotnet=${ORRERY_DOTNET:-$PWD/build/dotnet/lib/dotnet/dotnet}
dotnet=$(command -v "$dotnet") || {
  echo "there is no .NET SDK: run ./dev csharp, or set ORRERY_DOTNET" >&2
  exit 1
}
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
