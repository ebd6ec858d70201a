# caught-by: test_update_rule
# advice: When all the opponent's actions have negative values, you use 0 as the highest value.
#   With which number does your search for the highest value start?
def update(table, state, action, reward, next_state, next_actions, alpha, gamma):
    best = 0
    for a in next_actions:
        best = max(best, table.get((next_state, a), 0))
    old = table.get((state, action), 0)
    table[state, action] = old + alpha * (reward - gamma * best - old)
    return table[state, action]


def choose(table, state, actions, epsilon, rng):
    if rng.random() < epsilon:
        return rng.choice(actions)
    return max(actions, key=lambda a: table.get((state, a), 0))


def train(game, episodes, alpha, gamma, epsilon, rng):
    table = {}
    for _ in range(episodes):
        state = game.reset()
        while game.actions(state):
            action = choose(table, state, game.actions(state), epsilon, rng)
            after, reward = game.step(action)
            update(table, state, action, reward, after, game.actions(after), alpha, gamma)
            state = after
    return table
