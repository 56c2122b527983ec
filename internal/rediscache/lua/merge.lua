-- Takes in a sale's committed figures, and then those of some buyers, each unless later ones are there.
local gate, buyers = KEYS[1], KEYS[2]
local version, remaining, perBuyer, expireTime, complete = unpack(ARGV, 1, 5)

if tonumber(version) >= number(gate, 'version') then
  setFigure(gate, 'remaining', remaining)
  redis.call('HSET', gate, 'version', version, 'per_buyer', perBuyer, 'expire_time', expireTime)
end
for i = 6, #ARGV, 3 do
  local buyer, units, asOf = unpack(ARGV, i, i + 2)
  local held = string.match(redis.call('HGET', buyers, buyer) or '', ' (%d+)$')
  if tonumber(asOf) >= tonumber(held or 0) then
    redis.call('HSET', buyers, buyer, units .. ' ' .. asOf)
  end
end
if complete == '1' then
  redis.call('HSET', gate, 'ready', 1)
end
expireTime = redis.call('HGET', gate, 'expire_time') or expireTime
redis.call('PEXPIREAT', buyers, expireTime)
return redis.call('PEXPIREAT', gate, expireTime)
