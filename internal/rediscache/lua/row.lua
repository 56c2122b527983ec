-- Writes a row, which begins with its position, unless a later one is there.
local position, text, lifetime = unpack(ARGV)

local held = string.match(redis.call('GET', KEYS[1]) or '', '^%d+')
if held and tonumber(held) > tonumber(position) then
  return 0
end
redis.call('SET', KEYS[1], text, 'PX', lifetime)
return 1
