local sliding = ARGV[4] == '1'

if value and sliding then
  renew(holder)
end
return value
