-- Drives wrk through a sale. Its arguments are the key, the number of buyers and the number of threads.
local threads = {}

function setup(thread)
  thread:set('index', #threads)
  table.insert(threads, thread)
end

function init(arguments)
  local headers = { ['Authorization'] = 'Bearer ' .. arguments[1], ['Content-Type'] = 'application/json' }
  orders, sent, unexpected = {}, 0, 0
  for buyer = index, tonumber(arguments[2]) - 1, tonumber(arguments[3]) do
    local body = string.format('{"id":"o%d","sale":"noon","buyer":"b%d","lines":[{"sku":"MUG","quantity":1}]}', buyer, buyer)
    table.insert(orders, wrk.format('POST', '/v1/reservations', headers, body))
  end
end

function request()
  sent = sent + 1
  return orders[sent % #orders + 1]
end

function response(status)
  if status ~= 200 and status ~= 409 then
    unexpected = unexpected + 1
  end
end

function done(summary, latency)
  local failed = summary.errors.connect + summary.errors.read + summary.errors.write
  for _, thread in ipairs(threads) do
    failed = failed + thread:get('unexpected')
  end
  print(string.format('result %d %d %d %d %d', summary.requests, summary.duration, latency:percentile(50), latency:percentile(99), failed))
end
