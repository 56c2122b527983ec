-- Checks an order against a sale's committed figures, then takes its tokens from those that are not in flight.
local gate, buyers, tokens = unpack(KEYS)
local id, buyer, units, lifetime = unpack(ARGV)
local UNCHECKED, TAKEN, CROWDED, OVER_CAP = 0, 1, 2, 3

if redis.call('HEXISTS', gate, 'ready') == 0 or redis.call('HEXISTS', tokens, 'order:' .. id) == 1 then
  return UNCHECKED
end
local owned = tonumber(string.match(redis.call('HGET', buyers, buyer) or '', '^%d+') or 0)
local left = number(gate, 'remaining') - tonumber(units)
local allowed = number(gate, 'per_buyer') - owned - tonumber(units)
if left < 0 or allowed < 0 then
  return OVER_CAP
end
if left < number(tokens, 'all') or allowed < number(tokens, 'buyer:' .. buyer) then
  return CROWDED
end
redis.call('HSET', tokens, 'order:' .. id, units .. ' ' .. buyer)
redis.call('HINCRBY', tokens, 'all', units)
redis.call('HINCRBY', tokens, 'buyer:' .. buyer, units)
-- The lifetime is never renewed, so the tokens of a node that has died come back by themselves.
if redis.call('PTTL', tokens) < 0 then
  redis.call('PEXPIRE', tokens, lifetime)
end
return TAKEN
