#!/bin/sh
# Makes the namespace if it is not there. Temporal forgets a workflow ID when retention ends.
set -eu

namespace() {
  temporal operator namespace "$@" --namespace "$TEMPORAL_NAMESPACE"
}

namespace describe >/dev/null 2>&1 || namespace create --retention 90d
