package eth

// CoinDecimals is that of the coin of each chain that [ChainOf] knows.
const CoinDecimals = 18

// A Chain has a name, and a symbol for its coin.
type Chain struct{ Name, Coin string }

// ChainOf takes an id in decimal.
func ChainOf(id string) (chain Chain, known bool) {
	chain, known = chains[id]
	return chain, known
}

var chains = map[string]Chain{
	"1":        {"Ethereum Mainnet", "ETH"},
	"10":       {"OP Mainnet", "ETH"},
	"14":       {"Flare Mainnet", "FLR"},
	"19":       {"Songbird", "SGB"},
	"30":       {"Rootstock Mainnet", "RBTC"},
	"56":       {"BNB Smart Chain", "BNB"},
	"100":      {"Gnosis", "XDAI"},
	"130":      {"Unichain", "ETH"},
	"137":      {"Polygon", "POL"},
	"143":      {"Monad", "MON"},
	"146":      {"Sonic", "S"},
	"196":      {"X Layer Mainnet", "OKB"},
	"250":      {"Fantom", "FTM"},
	"324":      {"ZKsync Era", "ETH"},
	"999":      {"HyperEVM", "HYPE"},
	"1088":     {"Metis", "METIS"},
	"1101":     {"Polygon zkEVM", "ETH"},
	"1116":     {"Core", "CORE"},
	"1329":     {"Sei Network", "SEI"},
	"1868":     {"Soneium Mainnet", "ETH"},
	"5000":     {"Mantle", "MNT"},
	"8217":     {"Kaia", "KAIA"},
	"8453":     {"Base", "ETH"},
	"9745":     {"Plasma", "XPL"},
	"17000":    {"Holesky", "ETH"},
	"31337":    {"Local development chain", "ETH"},
	"42161":    {"Arbitrum One", "ETH"},
	"42220":    {"Celo", "CELO"},
	"43114":    {"Avalanche", "AVAX"},
	"59144":    {"Linea Mainnet", "ETH"},
	"81457":    {"Blast", "ETH"},
	"84532":    {"Base Sepolia", "ETH"},
	"98866":    {"Plume", "PLUME"},
	"534352":   {"Scroll", "ETH"},
	"560048":   {"Hoodi", "ETH"},
	"747474":   {"Katana", "ETH"},
	"11155111": {"Sepolia", "ETH"},
}
