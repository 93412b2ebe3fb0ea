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

--- Over `maxmemory`, Redis judges a script by its first write alone. With this one first, which changes
--- nothing, a hash that exists can be updated and a new one is refused.
---@param hash string
---@param exists boolean
local function begin_writing(hash, exists)
  if not exists then
    redis.call('HSET', hash, '', '')
  end
  redis.call('HDEL', hash, '')
end
