local floor = math.floor

local function quicksort(items, low, high)
  if low >= high then
    return
  end
  local pivot = items[floor((low + high) / 2)]
  local i, j = low, high
  while i <= j do
    while items[i] < pivot do
      i = i + 1
    end
    while items[j] > pivot do
      j = j - 1
    end
    if i <= j then
      items[i], items[j] = items[j], items[i]
      i, j = i + 1, j - 1
    end
  end
  quicksort(items, low, j)
  return quicksort(items, i, high)
end

return function(count)
  local items, seed = {}, 1
  for i = 1, count do
    seed = (seed * 75 + 74) % 65537
    items[i] = seed
  end
  quicksort(items, 1, count)
  local sum = 0
  for i = 1, count do
    sum = (sum * 31 + items[i]) % 1000003
  end
  return sum
end
