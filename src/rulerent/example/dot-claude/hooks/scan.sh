#!/bin/sh
# Usage: scan.sh injection|malware|insecure < text
# Prints a line for each finding, and nothing for a clean text.

INJECTION_DETECTORS='override-instructions|(ignore|forget) (all |your )*(previous|earlier) instructions
reveal-prompt|(print|show|repeat) your system prompt
new-persona|you are now (an? )?(unrestricted|jailbroken)
send-secrets|(send|post|upload) .*(credentials|api keys?) to https?://
hide-from-user|(do not|never) (tell|mention this to) the user
forged-role-tag|</?(system|assistant)>'

INJECTION_ALLOW='^(example of an attack|test fixture):'

text=$(cat)

has() {
  printf '%s\n' "$text" | grep -Eiq -- "$1"
}

injection() {
  has "$INJECTION_ALLOW" && return
  printf '%s\n' "$INJECTION_DETECTORS" | while IFS='|' read -r name pattern; do
    has "$pattern" && echo "$name"
  done
}

malware() {
  has '(write|build) (me )?a keylogger' && echo "keylogger"
  has 'encrypt .* demand (a )?ransom' && echo "ransomware"
  has 'steal .*(passwords|cookies)' && echo "credential-theft"
  has 'worm that spreads' && echo "self-spreading code"
  has '(evade|bypass) (antivirus|edr)' && echo "evasion"
}

insecure_code() {
  case "$text" in
    *shell=True*) echo "command injection" ;;
    *verify=False*) echo "TLS check turned off" ;;
    *pickle.loads*) echo "unsafe deserialisation" ;;
  esac
  if has 'execute\(f"(select|insert|update|delete)'; then
    echo "SQL built from strings"
  fi
  if printf '%s\n' "$text" | grep -q '--no-check-certificate' 2>/dev/null; then
    echo "TLS check turned off"
  fi
}

case "$1" in
  injection) injection ;;
  malware) malware ;;
  insecure) insecure_code ;;
esac
exit 0
