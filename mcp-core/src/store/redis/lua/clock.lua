-- Times are in milliseconds, by Redis's clock, so that replicas need not agree on theirs.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

--- Keeps `key` for `lifetime` at least.
---@param key string
---@param lifetime number
local function keep(key, lifetime)
  if redis.call('PTTL', key) < lifetime then
    redis.call('PEXPIRE', key, lifetime)
  end
end

--- Drops the members of `index` that have expired, and counts the rest.
---@param index string
---@return integer
local function count(index)
  redis.call('ZREMRANGEBYSCORE', index, '-inf', now)
  return redis.call('ZCARD', index)
end
