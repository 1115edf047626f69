# usage: awk -f near.awk name=NAME mean=X within=D [variance=V] INDEX CHAIN...
#
# Checks the mean of a trace in CODA files, and its variance to a tenth.

function abs(x) { return x < 0 ? -x : x }

FNR == 1 { ++file }
file == 1 && $1 == name { first = $2; last = $3 }
file > 1 && FNR >= first && FNR <= last { ++count; sum += $2; squares += $2 ^ 2 }

END {
  if (!count) { print name " has no draws"; exit 1 }
  found = sum / count
  spread = squares / count - found ^ 2
  print name " has mean " found " and variance " spread
  exit !(abs(found - mean) <= within && (variance == "" || abs(spread / variance - 1) <= 0.1))
}
