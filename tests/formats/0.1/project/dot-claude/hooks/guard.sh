call=$(cat)
for pattern in 'wipe (--all|--force)' 'publish --tag latest' 'never-called'; do
  if printf '%s' "$call" | grep -Eq "$pattern"; then exit 2; fi
done
