-- Counts a call and returns 0, or returns the microseconds to wait. Redis's clock is the one that all nodes share.
local interval, tolerance = tonumber(ARGV[1]), tonumber(ARGV[2])

local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local ahead = math.max(0, (tonumber(redis.call('GET', KEYS[1]) or 0) or 0) - now)
if ahead > tolerance then
  return ahead - tolerance
end
-- Left to itself, Lua would print only 14 of the time's 16 digits.
redis.call('SET', KEYS[1], string.format('%.0f', now + ahead + interval), 'PX', math.floor((ahead + interval) / 1000) + 1)
return 0
