# usage: awk -f agrees.awk SUMMARY [ess=N] REFERENCE
#
# Compares a fit's summary.csv with a table of variable,mean,sd,mcse_mean. Each mean must be within
# four Monte Carlo errors, at the ESS that the fit was asked for, plus the 0.05 sd allowed to INLA.
# The median ratio of the sds must be within 25% of one.

function abs(x) { return x < 0 ? -x : x }
function fail(message) { print message > "/dev/stderr"; failed = 1 }
function isNumber(text) { return text ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ }

BEGIN { ess = 1000 }
FNR == 1 || NF == 0 { next }

{
  match($0, /^("[^"]*"|[^,]*),/)
  name = substr($0, 1, RLENGTH - 1)
  split(substr($0, RLENGTH + 1), cell, ",")
  gsub(/"/, "", name)
}

FILENAME == ARGV[1] {
  if (isNumber(cell[1]) && isNumber(cell[2])) {
    fittedMean[name] = cell[1]
    fittedSd[name] = cell[2]
  }
  next
}

!(name in fittedMean) { fail(name " is missing or not finite"); next }
!isNumber(cell[1]) || !isNumber(cell[2]) { fail(name " has no finite reference"); next }

{
  ++compared
  mean = cell[1]; sd = cell[2]; mcse = cell[3]
  # A rare event may show in only one of two runs.
  isIndicator = abs(sd ^ 2 - mean * (1 - mean)) <= 0.01 * sd ^ 2
  spread = isIndicator && sd < 0.03 ? 0.03 : sd
  allowed = 0.05 * spread + 4 * sqrt(mcse ^ 2 + spread ^ 2 / ess) + 1e-9
  if (abs(fittedMean[name] - mean) > allowed)
    fail(name " has mean " fittedMean[name] ", not within " allowed " of " mean)
  if (sd > 1e-8) {
    ++ratios
    narrow += fittedSd[name] / sd <= 0.8
    wide += fittedSd[name] / sd >= 1.25
  }
}

END {
  if (!compared) fail("nothing was compared")
  if (2 * narrow > ratios) fail("most sds are too small")
  if (wide && 2 * wide >= ratios) fail("most sds are too large")
  exit failed
}
