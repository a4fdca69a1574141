# Temporal's dynamic configuration. onetake needs nothing but the defaults.
{}
