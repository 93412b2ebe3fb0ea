local owner, limit = ARGV[4], tonumber(ARGV[5])
local expected = ARGV[6] == '1' and ARGV[7]
local new = ARGV[8] == '1' and ARGV[9]

--- The rule of `Quota`: an owner gets another place only while they hold fewer than are free.
---@return boolean
local function has_room()
  local free = limit - count(index .. 'all')
  if owner:find('^visitor:') then
    free = math.ceil((free - count(index .. 'anonymous')) / 2)
  end
  return count(index .. owner) < free
end

if value ~= expected then
  return 'changed'
end
if new then
  begin_writing(slot, value ~= false)
  if not value and not has_room() then
    return 'full'
  end
  redis.call('HSET', slot, 'value', new, 'owner', holder or owner)
  renew(holder or owner)
elseif value then
  redis.call('DEL', slot)
  for _, key in ipairs(indexes(holder)) do
    redis.call('ZREM', key, member)
  end
end
return 'done'
