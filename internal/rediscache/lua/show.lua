-- Writes a SKU's display figures, unless later ones are there.
local key = KEYS[1]
local position, version, sellable, inTransit, lifetime = unpack(ARGV)

if tonumber(position) < number(key, 'position') or tonumber(version) < number(key, 'version') then
  return 0
end
setFigure(key, 'sellable', sellable)
redis.call('HSET', key, 'position', position, 'version', version, 'in_transit', inTransit)
return redis.call('PEXPIRE', key, lifetime)
