-- An owner's hash has, for each budget, the calls of its window and when that closes.
-- Returns how long to wait, or 0 if the call was counted.
local spenders, windows, anonymous_pool = KEYS[1], KEYS[2], KEYS[3]
local anonymous, most_spenders = ARGV[1] == '1', tonumber(ARGV[2])

local known = redis.call('EXISTS', windows) == 1
begin_writing(windows, known)
if not known then
  local open = count(spenders)
  if anonymous and open >= most_spenders / 2 then
    windows = anonymous_pool
  elseif open >= most_spenders then
    return redis.error_reply('ERR ' .. open .. ' callers have open budgets')
  end
end

local wait, budgets = 0, {}
for at = 3, #ARGV, 3 do
  local name, allowed = ARGV[at], tonumber(ARGV[at + 1])
  local calls, closes = unpack(redis.call('HMGET', windows, 'calls:' .. name, 'closes:' .. name))
  local left = (tonumber(closes) or 0) - now
  if left > 0 and tonumber(calls) >= allowed then
    wait = math.max(wait, left)
  end
  table.insert(budgets, { name = name, open = left > 0, window = tonumber(ARGV[at + 2]) })
end
if wait > 0 then
  return wait
end

for _, budget in ipairs(budgets) do
  if budget.open then
    redis.call('HINCRBY', windows, 'calls:' .. budget.name, 1)
  else
    redis.call('HSET', windows, 'calls:' .. budget.name, 1, 'closes:' .. budget.name, now + budget.window)
    keep(windows, budget.window)
    redis.call('ZADD', spenders, now + redis.call('PTTL', windows), windows)
    keep(spenders, budget.window)
  end
end
return 0
