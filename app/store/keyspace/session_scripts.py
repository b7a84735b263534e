"""This module holds the Lua scripts that read and change sessions, each as one atomic step.

KEYS[1] is the group's prefix, whose hash tag puts all of these keys in one cluster slot:

    sessions           sorted set: `<owner>:<session>` of every session, by expiry
    <owner>            the same, for one agent and user
    <owner>:<session>  hash: id, user (a digest), epoch, generation, count, updated
      ...:turns        list: `<number> <1 if generated> <JSON>`
      ...:sources      sorted set: fact and episode uuids, by the number of the first turn that drew on each
    erased             sorted set: uuids and epochs that no new turn may draw on, by expiry
"""

from app.store.redis.shared_values import ALLOW_OOM

_SHARED = """
local prefix = KEYS[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function drop(name)
  redis.call('ZREM', prefix .. 'sessions', name)
  redis.call('ZREM', prefix .. string.match(name, '^%x+'), name)
  return redis.call('DEL', prefix .. name, prefix .. name .. ':turns', prefix .. name .. ':sources')
end

-- A session that began before the group's first write has no epoch yet.
local function is_current(name, epoch)
  local own = redis.call('HGET', prefix .. name, 'epoch')
  return own == epoch or own == ''
end

local function note_until(key, members, expiry)
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
  for _, member in ipairs(members) do redis.call('ZADD', key, expiry, member) end
  local last = redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2]
  redis.call('PEXPIREAT', key, string.format('%d', last))
end
"""

# ARGV: name, epoch, how many of the last turns.
READ = f"""{_SHARED}
if not is_current(ARGV[1], ARGV[2]) then return {{now, '', {{}}}} end
local key = prefix .. ARGV[1]
return {{now, redis.call('HGET', key, 'generation'), redis.call('LRANGE', key .. ':turns', -ARGV[3], -1)}}
"""

# ARGV: owner, epoch.
LIST = f"""{_SHARED}
local rows = {{}}
for _, name in ipairs(redis.call('ZRANGEBYSCORE', prefix .. ARGV[1], now, '+inf')) do
  if is_current(name, ARGV[2]) then
    local key = prefix .. name
    local fields = redis.call('HMGET', key, 'id', 'updated')
    local count = redis.call('LLEN', key .. ':turns')
    rows[#rows + 1] = {{fields[1], count, fields[2], now + redis.call('PTTL', key)}}
  end
end
return rows
"""

# ARGV: the options as JSON, the turn.
APPEND = f"""{_SHARED}
local o = cjson.decode(ARGV[1])
local key, owned, erased = prefix .. o.name, prefix .. o.owner, prefix .. 'erased'
if now > o.deadline or redis.call('ZSCORE', erased, o.epoch) then return 0 end
for _, source in ipairs(o.sources) do
  if redis.call('ZSCORE', erased, source) then return 0 end
end
if o.builds_on ~= '' and redis.call('HGET', key, 'generation') ~= o.builds_on then return 0 end

if not is_current(o.name, o.epoch) then
  -- The group was created while this answer, which found nothing, was under way.
  if o.epoch == '' and redis.call('EXISTS', key) == 1 then return 0 end
  drop(o.name)
end
redis.call('HSETNX', key, 'generation', o.new_generation)
redis.call('HSET', key, 'id', o.id, 'user', o.user, 'epoch', o.epoch, 'updated', now)
local number = redis.call('HINCRBY', key, 'count', 1)
redis.call('RPUSH', key .. ':turns', number .. ' ' .. o.generated .. ' ' .. ARGV[2])
redis.call('LTRIM', key .. ':turns', -o.max_turns, -1)
for _, source in ipairs(o.sources) do redis.call('ZADD', key .. ':sources', 'NX', number, source) end

local expiry = now + o.ttl_ms
for _, suffix in ipairs({{'', ':turns', ':sources'}}) do redis.call('PEXPIREAT', key .. suffix, expiry) end
note_until(prefix .. 'sessions', {{o.name}}, expiry)
note_until(owned, {{o.name}}, expiry)
for _, oldest in ipairs(redis.call('ZRANGE', owned, 0, -o.max_sessions - 1)) do drop(oldest) end
return 1
"""

# ARGV: for how long in ms, the uuids or epochs as JSON. Returns the sessions that may hold them.
BAR = f"""{ALLOW_OOM}{_SHARED}
note_until(prefix .. 'erased', cjson.decode(ARGV[2]), now + ARGV[1])
return redis.call('ZRANGE', prefix .. 'sessions', 0, -1)
"""

# ARGV: a new generation, then names. A model may repeat an earlier answer, so what it wrote later goes too.
PURGE = f"""{ALLOW_OOM}{_SHARED}
local function purge(name)
  local key = prefix .. name
  local hits = redis.call('ZINTER', 2, key .. ':sources', prefix .. 'erased', 'WEIGHTS', 1, 0, 'WITHSCORES')
  if #hits == 0 then return end
  local first, gone = tonumber(hits[2]), {{}}
  for i = 1, #hits, 2 do
    gone[hits[i]] = true
    redis.call('ZREM', key .. ':sources', hits[i])
  end
  for _, entry in ipairs(redis.call('LRANGE', key .. ':turns', 0, -1)) do
    local number, generated, turn = string.match(entry, '^(%d+) (%d) (.*)$')
    local tainted = generated == '1' and tonumber(number) >= first
    for _, source in ipairs(cjson.decode(turn).sources or {{}}) do tainted = tainted or gone[source] end
    if tainted then redis.call('LREM', key .. ':turns', 1, entry) end
  end
  redis.call('HSET', key, 'generation', ARGV[1])
  if redis.call('EXISTS', key .. ':turns') == 0 then drop(name) end
end
for i = 2, #ARGV do purge(ARGV[i]) end
"""

# ARGV: names. Returns how many keys went.
DROP = f"""{ALLOW_OOM}{_SHARED}
local dropped = 0
for _, name in ipairs(ARGV) do dropped = dropped + drop(name) end
return dropped
"""

# ARGV: a user's digest or '', that user's owners as a JSON object, a time in ms or '', then names.
DROP_MATCHING = f"""{ALLOW_OOM}{_SHARED}
local user, owners, idle_since = ARGV[1], cjson.decode(ARGV[2]), tonumber(ARGV[3])
for i = 4, #ARGV do
  local fields = redis.call('HMGET', prefix .. ARGV[i], 'user', 'updated')
  local is_theirs = user == '' or fields[1] == user or owners[string.match(ARGV[i], '^%x+')]
  if is_theirs and (not idle_since or tonumber(fields[2] or 0) < idle_since) then drop(ARGV[i]) end
end
"""
