from everyday.boards import Chomp, DropFour, Fences, Frogs, Mancala, Noughts, Pawns
from everyday.cards import Coins, Factors, Grundy, Tour, Whist, Wizards

GAMES = [Noughts, DropFour, Mancala, Pawns, Chomp, Fences, Frogs, Wizards, Whist, Coins, Grundy, Factors, Tour]
