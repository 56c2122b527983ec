-- Gives back the tokens of an order that the ledger has answered. A second run does nothing.
local tokens, order = KEYS[1], 'order:' .. ARGV[1]

local units, buyer = string.match(redis.call('HGET', tokens, order) or '', '^(%d+) (.*)$')
if not units then
  return 0
end
redis.call('HDEL', tokens, order)
for _, field in ipairs({ 'all', 'buyer:' .. buyer }) do
  if redis.call('HINCRBY', tokens, field, '-' .. units) <= 0 then
    redis.call('HDEL', tokens, field)
  end
end
return 1
