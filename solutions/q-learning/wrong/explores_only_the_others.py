# caught-by: test_choose_explores
# advice: When you explore, you rarely or never choose the best action. It should have the same
#   chance as each of the other actions.
def update(table, state, action, reward, next_state, next_actions, alpha, gamma):
    best = max([table.get((next_state, a), 0) for a in next_actions], default=0)
    old = table.get((state, action), 0)
    table[state, action] = old + alpha * (reward - gamma * best - old)
    return table[state, action]


def choose(table, state, actions, epsilon, rng):
    best = max(actions, key=lambda a: table.get((state, a), 0))
    if len(actions) > 1 and rng.random() < epsilon:
        return rng.choice([a for a in actions if a != best])
    return best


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
