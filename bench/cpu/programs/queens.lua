local function is_safe(columns, row, column)
  local falling, rising = column - row, column + row
  for other = 1, row - 1 do
    local taken = columns[other]
    if taken == column or taken - other == falling or taken + other == rising then
      return false
    end
  end
  return true
end

local function place(columns, row, n)
  if row > n then
    return 1
  end
  local ways = 0
  for column = 1, n do
    if is_safe(columns, row, column) then
      columns[row] = column
      ways = ways + place(columns, row + 1, n)
    end
  end
  return ways
end

return function(n)
  return place({}, 1, n)
end
