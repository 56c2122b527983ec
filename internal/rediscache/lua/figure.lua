-- A figure has a twin, "written". If they differ, something else has changed the figure, and the next write would
-- hide that. So the write leaves a note for the repair to find.
local function setFigure(key, field, value)
  local held = redis.call('HMGET', key, field, 'written')
  if held[1] ~= held[2] then
    redis.call('HSET', key, 'found', held[1] or '', 'expected', held[2] or '')
  end
  redis.call('HSET', key, field, value, 'written', value)
end

local function number(key, field)
  return tonumber(redis.call('HGET', key, field) or 0) or 0
end

