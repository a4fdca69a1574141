#!/bin/sh
# Makes or upgrades Temporal's tables. Runs at every start, and changes nothing that is current.
set -eu

sql_tool() {
  temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u onetake "$@"
}

bring_up_to_date() {
  sql_tool --db "$1" setup-schema -v 0.0
  sql_tool --db "$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

bring_up_to_date temporal temporal
bring_up_to_date temporal_visibility visibility
