-- A slot is a hash of its value and of the owner who made it, whose share of the table it takes to the end.
local slot, index, member, lifetime = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local value, holder = unpack(redis.call('HMGET', slot, 'value', 'owner'))

--- The indexes that count a value of `owner`.
---@param owner string
---@return string[]
local function indexes(owner)
  if owner:find('^visitor:') then
    return { index .. 'all', index .. owner, index .. 'anonymous' }
  end
  return { index .. 'all', index .. owner }
end

---@param owner string
local function renew(owner)
  redis.call('PEXPIRE', slot, lifetime)
  for _, key in ipairs(indexes(owner)) do
    redis.call('ZADD', key, now + lifetime, member)
    keep(key, lifetime)
  end
end
